//! Reranks search results at three levels of diversity.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use dpp_core::{Error, Kernel, Select, row_major};

fn main() -> Result<(), Error> {
    let titles =
        ["jaguar (cat)", "jaguar habitat", "jaguar diet", "Jaguar (car)", "Jaguar (console)"];
    let embeddings =
        [[1.0f32, 0.1, 0.0], [1.0, 0.0, 0.1], [0.9, 0.1, 0.1], [0.2, 1.0, 0.0], [0.1, 0.2, 1.0]];
    let scores = [0.92, 0.90, 0.88, 0.75, 0.60];

    let kernel = Kernel::cosine(row_major(embeddings.as_flattened(), 5, 3)?)?;
    for diversity in [0.0, 0.2, 0.5] {
        let picks = Select::new(3).scores(&scores).diversity(diversity).run(&kernel)?;
        let names: Vec<&str> = picks.indices.iter().map(|&item| titles[item]).collect();
        println!("diversity {diversity}: {}", names.join(", "));
    }
    Ok(())
}
