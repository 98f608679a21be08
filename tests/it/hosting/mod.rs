//! Putting lodemap before a host or a team: `setup`, `doctor`, `token` and `serve`.

mod after_edit;
mod clients;
mod doctor;
mod editors;
mod http;
mod programs;
mod serve;
mod setup;
mod tokens;

const SHOP: &str = "
    //- tax.py
    def rate(country):
        return 19
    //- cart.py
    from tax import rate

    def total(prices, country):
        return sum(prices) * rate(country)
";
