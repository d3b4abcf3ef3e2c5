//! Choosing experiments, jobs and files by name.

use anyhow::{Result, ensure};
use itertools::Itertools;

/// The items that `wanted` asks for, or all if it is empty. A name's leading words stand for
/// their group: `dpp` takes in `dpp-plane`.
pub(crate) fn choose<'a, T>(
    items: &'a [T],
    name_of: impl Fn(&T) -> &str,
    wanted: &[String],
) -> Result<Vec<&'a T>> {
    let matches = |item: &T, name: &str| {
        let rest = name_of(item).strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
    };
    for name in wanted {
        ensure!(
            items.iter().any(|item| matches(item, name)),
            "unknown name `{name}`; the choices are {}",
            items.iter().map(&name_of).join(", ")
        );
    }
    let is_wanted = |item: &&T| wanted.is_empty() || wanted.iter().any(|name| matches(item, name));
    Ok(items.iter().filter(is_wanted).collect())
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn groups_end_at_whole_words() {
        let chosen = |name: &str| choose(&["a-bc", "a-b", "ab"], |item| item, &[name.into()]);
        assert_eq!(chosen("a").unwrap(), [&"a-bc", &"a-b"]);
        assert_eq!(chosen("a-b").unwrap(), [&"a-b"]);
        assert!(chosen("a-").is_err());
    }
}
