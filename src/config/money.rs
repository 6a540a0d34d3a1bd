//! Rates, prices and currencies as the settings give them. All are exact: no float takes part in a sum.

use serde::Deserialize;

/// The codes of ISO 4217, by the decimals of their amounts.
const CURRENCIES: [(u32, &str); 4] = [
    (0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"),
    (3, "BHD IQD JOD KWD LYD OMR TND"),
    (4, "CLF UYW"),
    (
        2,
        "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD \
        CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP \
        GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD \
        MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR \
        PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP \
        TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG ZWL",
    ),
];

/// What an hour, or a million tokens, costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate {
    pub billionths: u64,
}

impl Rate {
    /// `95.50` for two decimals, or with more if it was given with more.
    pub fn text(self, decimals: u32) -> String {
        const BILLION: u64 = 1_000_000_000;
        let fraction = format!("{:09}", self.billionths % BILLION);
        let fraction = format!("{:0<1$}", fraction.trim_end_matches('0'), decimals as usize);
        format!("{}.{fraction}", self.billionths / BILLION).trim_end_matches('.').to_owned()
    }
}

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        // A float prints as the shortest decimal that reads back as it, which is the one that was written.
        let written = number.to_string();
        let (whole, fraction) = written.split_once('.').unwrap_or((&written, ""));
        match format!("{whole}{fraction:0<9}").parse() {
            Ok(billionths) if fraction.len() <= 9 && number <= 1e9 => Ok(Self { billionths }),
            _ => Err("must be a number from 0 to a billion, with at most nine decimals"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Currency {
    /// Empty for a rate that names no currency.
    pub code: String,
    pub decimals: u32,
}

impl Default for Currency {
    fn default() -> Self {
        Self { code: String::new(), decimals: 2 }
    }
}

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let code = written.trim().to_ascii_uppercase();
        let listed = CURRENCIES.into_iter().find(|(_, codes)| codes.split(' ').any(|known| known == code));
        let (decimals, _) = listed.ok_or("must be a currency's three-letter code")?;
        Ok(Self { code, decimals })
    }
}

/// What a model's tokens cost. A kind of token that is left out has no price, and is not free.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelPrices {
    pub input: Option<Rate>,
    pub output: Option<Rate>,
    pub cache_read: Option<Rate>,
    pub cache_write: Option<Rate>,
    cache_write1h: Option<Rate>,
}

impl ModelPrices {
    /// Unless it is set, it is twice the price of input, as Anthropic charges, and no less than a short write's.
    pub fn cache_write_1h(&self) -> Option<Rate> {
        let twice_input = self.input.map(|input| Rate { billionths: 2 * input.billionths });
        self.cache_write1h.or(twice_input.max(self.cache_write))
    }
}
