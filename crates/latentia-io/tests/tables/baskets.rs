//! Baskets come out the same from lists, 0/1 tables and order exports.

use itertools::Itertools;
use latentia_io::nalgebra::DMatrix;
use latentia_io::{BasketFile, BasketLayout, BasketReader, Delimiter, Error, write_matrix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Folder;

fn try_read(reader: &BasketReader, text: &str) -> Result<BasketFile, Error> {
    reader.read(Folder::new().file("baskets", text))
}

/// The baskets as `a+b / c`.
fn spelled(file: &BasketFile) -> String {
    let names =
        |basket: &[usize]| basket.iter().map(|&item| &file.names()[item]).sorted().join("+");
    file.iter().map(names).join(" / ")
}

#[track_caller]
fn assert_reads(reader: &BasketReader, text: &str, expected: &str) {
    let file = try_read(reader, text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    assert_eq!(spelled(&file), expected, "{text:?}");
}

#[track_caller]
fn assert_refused(reader: &BasketReader, text: &str, cause: &str) {
    match try_read(reader, text) {
        Ok(file) => panic!("{text:?} was read as {}", spelled(&file)),
        Err(error) => assert!(error.to_string().contains(cause), "{text:?}: {error}"),
    }
}

const SHOP: &str = "tea+whole milk / whole milk / jam+tea";

#[test]
fn lists_are_split_at_one_delimiter() {
    for text in [
        "whole milk,tea\nwhole milk\njam,tea",
        "whole milk; tea\r\n\r\nwhole milk\r\njam ;tea\r\n",
        "\u{feff}whole milk\ttea\rwhole milk\rjam\ttea\r",
        "\"whole milk\",\"tea\",,\nwhole milk,,,\n,,,\njam,tea,tea,\n",
        "sep=|\nwhole milk|tea\nwhole milk\njam|tea\n",
        "# Monday, early\nwhole milk,tea\nwhole milk,NA\njam,tea\n",
        "\"whole milk\" tea \n\"whole milk\" \njam  tea \n",
        "Item 1,Item 2\nwhole milk,tea\nwhole milk,\njam,tea\n",
        ",0,1\n0,whole milk,tea\n1,whole milk,\n2,jam,tea\n",
        "Item(s),Item 1,Item 2\n2,whole milk,tea\n1,whole milk,\n2,jam,tea\n",
        "Monday\n\nwhole milk,tea\nwhole\u{a0}milk\njam,tea\n",
        "```csv\nwhole milk,tea\nwhole milk\njam,tea\n```\n",
        "items\nwhole milk,tea\nwhole milk\njam,tea\n",
    ] {
        assert_reads(&BasketReader::new(), text, SHOP);
    }
}

#[test]
fn names_keep_their_marks() {
    for (text, expected) in [
        ("milk, whole;tea\njam;tea\nmilk, whole\n", "milk, whole+tea / jam+tea / milk, whole"),
        ("\"a;b\",c\n\"a;b\",d\n", "a;b+c / a;b+d"),
        ("12\" pan,lid\n\"12\"\" pan\",oil\n", "12\" pan+lid / 12\" pan+oil"),
        ("#rust,#go\n#go\n", "#go+#rust / #go"),
        ("0 1 2 \n1 \n007 2 \n", "0+1+2 / 1 / 007+2"),
        ("item1,item2,item3\nitem1,item3\n", "item1+item2+item3 / item1+item3"),
    ] {
        assert_reads(&BasketReader::new(), text, expected);
    }
}

#[test]
fn two_spellings_are_pointed_out() {
    let file = try_read(&BasketReader::new(), "tea,jam\nTea.,gin\n").unwrap();
    assert_eq!(file.notes(), [latentia_io::Note::AlikeNames("tea".into(), "Tea.".into())]);
}

#[test]
fn basket_numbers_are_not_items() {
    let text = (1..=8).map(|n| format!("T{n},tea{}\n", [",jam", ""][n % 2])).join("");
    assert_reads(&BasketReader::new(), &text, &["tea / jam+tea"; 4].join(" / "));
}

#[test]
fn a_table_of_flags_has_a_column_an_item() {
    for text in [
        "jam,tea,whole milk\n0,1,1\n0,0,1\n1,1,0",
        "Shop\n\njam;tea;whole milk\r\n0;1;1\r\n0;0;1\r\n1;1;0\r\n",
        ",jam,tea,whole milk\n0,False,True,True\n1,False,False,True\n2,True,True,False\n",
        "jam tea \"whole milk\"\na 0.0 1.0 1.0\nb 0 0 1\nc 1 1 0\n",
        "order_id,jam,tea,whole milk,\n17,0,1,1,\n18,0,0,1,\n25,1,3,0,\n",
        "jam,tea,whole milk\n,x,x\n,,x\nx,x,\n",
    ] {
        assert_reads(&BasketReader::new(), text, SHOP);
    }
    assert_reads(&BasketReader::new(), "0,1,1\n0,0,0\n1,0,0\n", "1+2 /  / 0");
    assert_reads(&BasketReader::new(), "0,1,2\n0,1,1\n1,0,0\n", "1+2 / 0");
}

#[test]
fn an_array_is_a_table_of_flags() {
    let folder = Folder::new();
    let read = |last| {
        let flags = DMatrix::from_row_slice(2, 3, &[0.0, 1.0, 1.0, 1.0, 0.0, last]);
        write_matrix(folder.path("a.npy"), &flags, None, None).unwrap();
        BasketReader::new().read(folder.path("a.npy"))
    };
    assert_eq!(spelled(&read(0.0).unwrap()), "1+2 / 0");
    assert!(read(0.5).unwrap_err().to_string().contains("row 1, column 2"));
}

#[test]
fn an_export_is_grouped_by_order_and_never_read_as_lists() {
    let rows = "7,whole milk,1\n8,whole milk,2\n7,tea,1\n9,jam,1\n9,tea,1\n9,tea,4\n";
    for (top, order, item) in [
        ("Order ID,Product,Qty\n", "order id", "Product"),
        ("Sales in May\n\nInvoiceNo,Description,Qty\n", "InvoiceNo", "1"),
        ("Beleg,Ware,Menge\n", "0", "1"),
        ("", "0", "1"),
    ] {
        let text = format!("{top}{rows}");
        assert_reads(&BasketReader::new().export(order, item), &text, SHOP);
        assert_refused(&BasketReader::new(), &text, "--order and --item");
    }
    for text in [
        "customer,item\nann,tea\nbob,jam\n",
        "tx,thing\n1,3\n2,1\n1,2\n3,2\n2,4\n",
        "1 3\n1 2\n2 1\n3 2\n3 4\n4 1\n4 3\n",
        "order,product,a,b,c\n1,tea,0,0,0\n1,jam,0,0,1\n",
    ] {
        assert_refused(&BasketReader::new(), text, "--order and --item");
        assert!(try_read(&BasketReader::new().layout(BasketLayout::Lists), text).is_ok());
    }
}

#[test]
fn faults_are_placed() {
    let (plain, export) = (BasketReader::new(), BasketReader::new().export("order", "item"));
    assert_refused(&plain, "\n,,\n", "no basket");
    assert_refused(&plain, "a,b,c,d\n0,0,1,0\n0,0,?,1\n1,0,0,0\n", "line 3 (row 1), column 2");
    assert_refused(&plain, "0,0,1,0\n0,0,1\n1,0,0,0\n1,0,0,0\n", "line 2 has 3 cells");
    assert_refused(&plain, "0.5,1.25\n2.5,0.75\n", "measurements");
    assert_refused(&export, "order,item\n1,tea\n,jam\n", "line 3");
    assert_refused(&export, "order,item\n1,tea\n1,milk, whole\n", "line 3 has 3 cells");
    assert_refused(&export, "order,sku\n1,tea\n", "no column \"item\"");
}

#[test]
fn a_second_file_follows_the_first() {
    let (folder, reader) = (Folder::new(), BasketReader::new());
    let like = |first: &str, second: &str| {
        let first = try_read(&reader, first).unwrap();
        reader.read_like(folder.file("second", second), &first).map(|file| spelled(&file))
    };
    assert_eq!(like("whole milk,tea\n", "whole milk\n").unwrap(), "whole milk");
    assert_eq!(like("a,b,c\n0,1,1\n", "1,0,1\n0,1,0\n").unwrap(), "a+c / b");
    assert!(like("0,1,1\n", "1,0,1,0\n").is_err());
    assert_reads(&reader.delimiter(Delimiter::Comma), "whole milk\n", "whole milk");
}

#[test]
fn random_baskets_read_back_even_when_all_have_one_size() {
    let mut rng = StdRng::seed_from_u64(0);
    for (size, mark, prefix) in itertools::iproduct!(0..4, [",", " ", "\t"], ["", "p"]) {
        let baskets = (0..200).map(|_| {
            let size = if size == 0 { rng.random_range(1..6) } else { size };
            let items = rand::seq::index::sample(&mut rng, 40, size).into_iter().sorted();
            items.map(|item| format!("{prefix}{item}")).collect_vec()
        });
        let baskets = baskets.collect_vec();
        let text = baskets.iter().map(|basket| basket.join(mark)).join("\n");
        let expected = baskets.iter().map(|basket| basket.iter().sorted().join("+")).join(" / ");
        assert_reads(&BasketReader::new(), &text, &expected);
    }
}
