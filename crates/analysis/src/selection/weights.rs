//! The fitted numbers of test selection. `weights.txt` holds them, and says what each means.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use lodemap_graph::Costs;

const TABLE: &str = include_str!("weights.txt");

#[derive(Clone, Debug)]
pub struct Weights {
    pub(super) costs: Costs,
    pub(super) words: WordWeights,
    pub(super) keep: KeepWeights,
    pub(super) order: OrderWeights,
}

#[derive(Clone, Debug)]
pub(super) struct WordWeights {
    pub(super) names_in_name: f32,
    pub(super) names_in_body: f32,
    pub(super) names_in_place: f32,
    pub(super) own_name_in_name: f32,
    pub(super) owner_in_place: f32,
    pub(super) module_in_body: f32,
    pub(super) code_in_body: f32,
    pub(super) text_in_name: f32,
}

#[derive(Clone, Debug)]
pub(super) struct KeepWeights {
    pub(super) least_if_static: f32,
    pub(super) least_if_dynamic: f32,
    pub(super) least_if_served: f32,
    pub(super) refund_divisor: f32,
    pub(super) even_odds: f32,
    pub(super) neighbours: f32,
}

#[derive(Clone, Debug)]
pub(super) struct OrderWeights {
    pub(super) sure_chain: f32,
    pub(super) length: f32,
    pub(super) turn: f32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    #[error("`{0}` is not a name and a number")]
    Malformed(String),
    #[error("{0} is given twice")]
    Repeated(String),
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("{0} is not a weight")]
    Unknown(String),
    #[error("{name} cannot be {value}")]
    Invalid { name: &'static str, value: String },
}

impl Weights {
    pub(super) fn fitted() -> &'static Weights {
        static FITTED: LazyLock<Weights> = LazyLock::new(|| TABLE.parse().expect("a test reads the same table"));
        &FITTED
    }
}

impl FromStr for Weights {
    type Err = TableError;

    /// Reads a table in the form of `weights.txt`, which must name every weight once, and nothing else.
    fn from_str(text: &str) -> Result<Weights, TableError> {
        let mut table = Table::read(text)?;
        let weights = Weights {
            costs: Costs {
                call: table.take("cost.call")?,
                call_in_test: table.take("cost.call_in_test")?,
                top_level: table.take("cost.top_level")?,
                callback: table.take("cost.callback")?,
                code_as_value: table.take("cost.code_as_value")?,
                data: table.take("cost.data")?,
                inherits: table.take("cost.inherits")?,
                overrides_declaration: table.take("cost.overrides_declaration")?,
                class_as_type: table.take("cost.class_as_type")?,
                other_type: table.take("cost.other_type")?,
                top_level_value: table.take("cost.top_level_value")?,
                called_back: table.take("cost.called_back")?,
                offered: table.take("cost.offered")?,
                text_in_test: table.take("cost.text_in_test")?,
                fixture: table.take("cost.fixture")?,
                guard: table.take("cost.guard")?,
                possible_edge: table.take("cost.possible_edge")?,
                breadth: table.take("cost.breadth")?,
                url_in_test: table.take("cost.url_in_test")?,
                url_in_product: table.take("cost.url_in_product")?,
                url_in_template: table.take("cost.url_in_template")?,
                dispatch: table.take("cost.dispatch")?,
                dispatch_choice: table.take("cost.dispatch_choice")?,
                call_by_name: table.take("cost.call_by_name")?,
                use_by_name: table.take("cost.use_by_name")?,
                function_by_name: table.take("cost.function_by_name")?,
                name_choice: table.take("cost.name_choice")?,
                holds: table.take("cost.holds")?,
                lookup: table.take("cost.lookup")?,
                suite: table.take("cost.suite")?,
                family: table.take("cost.family")?,
                load: table.take("cost.load")?,
                unseen_caller: table.take("cost.unseen_caller")?,
                only_tested: table.take("cost.only_tested")?,
                registry: table.take("cost.registry")?,
                unknown_url: table.take("cost.unknown_url")?,
                pervasive: table.take("cost.pervasive")?,
                far_from_type: table.take("cost.far_from_type")?,
                without_type: table.take("cost.without_type")?,
            },
            words: WordWeights {
                names_in_name: table.take("words.names_in_name")?,
                names_in_body: table.take("words.names_in_body")?,
                names_in_place: table.take("words.names_in_place")?,
                own_name_in_name: table.take("words.own_name_in_name")?,
                owner_in_place: table.take("words.owner_in_place")?,
                module_in_body: table.take("words.module_in_body")?,
                code_in_body: table.take("words.code_in_body")?,
                text_in_name: table.take("words.text_in_name")?,
            },
            keep: KeepWeights {
                least_if_static: table.take("keep.least_if_static")?,
                least_if_dynamic: table.take("keep.least_if_dynamic")?,
                least_if_served: table.take("keep.least_if_served")?,
                refund_divisor: table.take("keep.refund_divisor")?,
                even_odds: table.take("keep.even_odds")?,
                neighbours: table.take("keep.neighbours")?,
            },
            order: OrderWeights {
                sure_chain: table.take("order.sure_chain")?,
                length: table.take("order.length")?,
                turn: table.take("order.turn")?,
            },
        };
        match table.untaken.into_keys().next() {
            Some(name) => Err(TableError::Unknown(name.to_owned())),
            None => Ok(weights),
        }
    }
}

struct Table<'a> {
    /// The numbers as they are written, by name.
    untaken: BTreeMap<&'a str, &'a str>,
}

impl<'a> Table<'a> {
    fn read(text: &'a str) -> Result<Table<'a>, TableError> {
        let mut untaken = BTreeMap::new();
        for line in text.lines() {
            let entry = line.split_once('#').map_or(line, |(entry, _comment)| entry);
            let (name, value) = match entry.split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                [name, value] => (name, value),
                _ => return Err(TableError::Malformed(entry.trim().to_owned())),
            };
            if untaken.insert(name, value).is_some() {
                return Err(TableError::Repeated(name.to_owned()));
            }
        }
        Ok(Table { untaken })
    }

    fn take<T: FromStr>(&mut self, name: &'static str) -> Result<T, TableError> {
        let value = self.untaken.remove(name).ok_or(TableError::Missing(name))?;
        value.parse().map_err(|_| TableError::Invalid { name, value: value.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the committed table with `lines` in the place of its entry for `cost.load`.
    fn check(lines: &str, expected: &str) {
        let others = TABLE.lines().filter(|line| !line.starts_with("cost.load "));
        let table = others.chain([lines]).collect::<Vec<_>>().join("\n");
        assert_eq!(table.parse::<Weights>().unwrap_err().to_string(), expected);
    }

    #[test]
    fn the_committed_table_names_every_weight_and_nothing_else() {
        assert_eq!(TABLE.parse::<Weights>().err(), None);
    }

    #[test]
    fn a_faulty_table_is_refused() {
        check("", "cost.load is missing");
        check("cost.load 1\ncost.lode 1", "cost.lode is not a weight");
        check("cost.load 1\ncost.load 2", "cost.load is given twice");
        check("cost.load 1.5", "cost.load cannot be 1.5");
        check("cost.load  # 1", "`cost.load` is not a name and a number");
    }
}
