use std::fmt;

/// Groups, and variables in a group, that a message lists.
const LISTED: usize = 6;

/// An order in which the blocks can be stitched.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Order {
    /// The blocks, the seed first.
    pub blocks: Vec<usize>,
    /// The join that holds worst, unless the seed has all the variables.
    pub weakest: Option<Overlap>,
}

/// How a block joins those before it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The block.
    pub block: usize,
    /// How many of its variables were placed already.
    pub shared: usize,
    /// The smallest singular value of its leading eigenvectors on those variables, from 0 to 1.
    /// Noise in the join grows as its inverse. A plan without values has none.
    pub margin: Option<f64>,
}

/// Blocks that fix each other, but not the rest.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RigidGroup {
    /// The blocks, in ascending order.
    pub blocks: Vec<usize>,
    /// Their variables, in ascending order.
    pub variables: Vec<usize>,
    /// The other block that is closest to joining, if any shares a variable.
    pub nearest: Option<usize>,
    /// How many more independent variables that block would have to share with the group.
    pub missing: usize,
}

/// Why the blocks cannot be stitched: they fall into groups that can turn against each other.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unrecoverable {
    /// The rank that was tried.
    pub rank: usize,
    /// The groups, the largest first.
    pub groups: Vec<RigidGroup>,
}

impl Unrecoverable {
    /// The message, with the caller's names for blocks and variables.
    pub fn describe(
        &self,
        block_name: &dyn Fn(usize) -> String,
        variable_name: &dyn Fn(usize) -> String,
    ) -> String {
        let mut text = format!(
            "the blocks overlap too little to be completed at rank {}: they fall into {} rigid groups",
            self.rank,
            self.groups.len()
        );
        for group in self.groups.iter().take(LISTED) {
            let (blocks, variables) =
                (list(&group.blocks, block_name), list(&group.variables, variable_name));
            let partner = group.nearest.map_or("any other block".into(), block_name);
            let needed = if group.missing == 1 { "variable" } else { "variables" };
            text += &format!(
                "\n  {blocks} (variables {variables}): needs {} more shared {needed} with {partner}",
                group.missing
            );
        }
        if self.groups.len() > LISTED {
            text += &format!("\n  and {} more groups", self.groups.len() - LISTED);
        }
        text
    }
}

fn list(members: &[usize], name: &dyn Fn(usize) -> String) -> String {
    let names =
        members.iter().take(LISTED).map(|&member| name(member)).collect::<Vec<_>>().join(", ");
    match members.len().saturating_sub(LISTED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

impl fmt::Display for Unrecoverable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            &self.describe(&|block| format!("block {block}"), &|variable| variable.to_string()),
        )
    }
}

impl std::error::Error for Unrecoverable {}
