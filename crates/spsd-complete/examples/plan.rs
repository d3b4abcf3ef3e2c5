//! Checks which ranks a planned series of recordings could recover.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use spsd_complete::{Error, Layout};

fn main() -> Result<(), Error> {
    let sessions = Layout::new([0..40, 28..68, 60..100])?;
    for rank in [4, 8, 10] {
        match sessions.check(rank) {
            Ok(order) => println!("rank {rank}: stitch in the order {:?}", order.blocks),
            Err(fault) => println!("rank {rank}: {fault}"),
        }
    }
    Ok(())
}
