//! What rows come to in money: the person's hours at each customer's rate, and the agents' tokens at each model's
//! prices. Sums are exact, and are rounded once, so that the rows add up to the total.

use std::collections::{BTreeMap, BTreeSet};

use super::lengths::apportion;
use crate::config::{Currency, Customer, ModelPrices, Rate};
use crate::event::Effort;
use crate::query::or_none;
use crate::text::same_name;

const BILLION: u128 = 1_000_000_000;
const HOUR_MS: u128 = 3_600_000;
/// A count of tokens times a price for a million in billionths has fifteen decimals.
const COST_DECIMALS: u32 = 15;

/// An exact amount: `units` of its last decimal place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Money {
    units: u128,
    decimals: u32,
}

impl Money {
    pub fn text(self, decimal_mark: char) -> String {
        let (one, width) = (10u128.pow(self.decimals), self.decimals as usize);
        match width {
            0 => self.units.to_string(),
            _ => format!("{}{decimal_mark}{:0width$}", self.units / one, self.units % one),
        }
    }

    pub fn json(self) -> serde_json::Value {
        self.text('.').parse().unwrap_or_default()
    }
}

impl std::ops::AddAssign for Money {
    fn add_assign(&mut self, more: Self) {
        *self = Self { units: self.units + more.units, decimals: more.decimals };
    }
}

/// What is billed, in each currency.
pub type Fees = BTreeMap<Currency, Money>;

/// The fees of each row, given its milliseconds for each customer. Time without a rate has none.
pub(super) fn fees(rows: &[BTreeMap<&str, u64>], customers: &[Customer]) -> Vec<Fees> {
    let mut fees = vec![Fees::new(); rows.len()];
    for name in BTreeSet::from_iter(rows.iter().flat_map(BTreeMap::keys)) {
        let mut entries = customers.iter().filter(|customer| same_name(&customer.name, name));
        let Some((rate, currency)) = entries.find_map(|entry| Some((entry.rate?, &entry.currency))) else {
            continue;
        };
        let at_rate =
            |row: &BTreeMap<_, u64>| u128::from(*row.get(name).unwrap_or(&0)) * u128::from(rate.billionths);
        let decimals = currency.decimals;
        let units = apportion(rows.iter().map(at_rate), HOUR_MS * BILLION / 10u128.pow(decimals));
        for ((row, fees), units) in rows.iter().zip(&mut fees).zip(units) {
            if row.contains_key(name) {
                *fees.entry(currency.clone()).or_default() += Money { units, decimals };
            }
        }
    }
    fees
}

/// What the agents spent on one row, or on all.
#[derive(Clone, Debug, Default)]
pub struct AgentTotals {
    pub effort: Effort,
    pub seconds: u64,
    pub minutes: u64,
    /// The cost of the tokens that have a price, in millionths, since a call may cost less than a cent.
    pub cost: Money,
    pub rounded_cost: Money,
    /// Whether any of the tokens had a price, and the models of those that had none.
    pub is_priced: bool,
    pub unpriced: BTreeSet<String>,
}

impl AgentTotals {
    /// The totals of each row and of all, given each row's effort by model.
    pub(super) fn of_rows(
        rows: &[&BTreeMap<String, Effort>],
        prices: &BTreeMap<String, ModelPrices>,
    ) -> (Vec<Self>, Self) {
        let mut all = Self::default();
        let mut totals = vec![Self::default(); rows.len()];
        let mut costs = vec![0; rows.len()];
        for ((models, row), cost) in rows.iter().zip(&mut totals).zip(&mut costs) {
            for (model, effort) in *models {
                let prices = prices_of(model, prices);
                *cost += row.add(model, effort, &prices);
                all.add(model, effort, &prices);
            }
        }
        let times = |unit| apportion(totals.iter().map(|row| row.effort.millis.into()), unit);
        let (seconds, minutes) = (times(1000), times(60_000));
        let [cost, rounded_cost] = [6, 2].map(|decimals| {
            let units = apportion(costs.iter().copied(), 10u128.pow(COST_DECIMALS - decimals));
            Vec::from_iter(units.into_iter().map(|units| Money { units, decimals }))
        });
        for (place, row) in totals.iter_mut().enumerate() {
            for sum in [row, &mut all] {
                sum.seconds += seconds[place] as u64;
                sum.minutes += minutes[place] as u64;
                sum.cost += cost[place];
                sum.rounded_cost += rounded_cost[place];
            }
        }
        (totals, all)
    }

    /// Whether `cost` says anything: it would be a false zero if no token had a price.
    pub fn has_cost(&self) -> bool {
        self.is_priced || self.unpriced.is_empty()
    }

    /// Takes in one model's effort, and returns its exact cost.
    fn add(&mut self, model: &str, effort: &Effort, prices: &ModelPrices) -> u128 {
        self.effort += *effort;
        let mut cost = 0;
        for (tokens, price) in [
            (effort.input, prices.input),
            (effort.output, prices.output),
            (effort.cache_read, prices.cache_read),
            (effort.cache_write - effort.cache_write_1h, prices.cache_write),
            (effort.cache_write_1h, prices.cache_write_1h()),
        ] {
            match price {
                _ if tokens == 0 => {}
                Some(Rate { billionths }) => {
                    self.is_priced = true;
                    cost += u128::from(tokens) * u128::from(billionths);
                }
                None => drop(self.unpriced.insert(or_none(model).to_owned())),
            }
        }
        cost
    }
}

/// The prices under a model's name, or else under that name without its date, as in `claude-haiku-4-5-20251001`.
/// No other start of a name will do, since `gpt-5-mini` is not `gpt-5`.
fn prices_of(model: &str, prices: &BTreeMap<String, ModelPrices>) -> ModelPrices {
    let undated =
        model.rmatch_indices('-').find(|(at, _)| model[at + 1..].parse::<jiff::civil::Date>().is_ok());
    let mut names = [model].into_iter().chain(undated.map(|(at, _)| &model[..at]));
    let found = names.find_map(|name| prices.iter().find(|(known, _)| same_name(known, name)));
    found.map(|(_, prices)| prices.clone()).unwrap_or_default()
}
