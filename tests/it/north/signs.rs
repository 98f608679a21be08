//! People name what they see: a label, a URL, a flag, a setting, a column or a part of the product.

use super::{ask, ask_json};
use crate::harness::Workspace;

const APP: &str = r#"
    //- web/locales/en.json
    {
      "cart": {
        "submit": "Pay now",
        "empty": "There's nothing in your basket yet"
      },
      "profile": {
        "submit": "Keep changes"
      }
    }
    //- web/locales/de.json
    {
      "cart": {
        "submit": "Jetzt bezahlen"
      }
    }
    //- web/Till.vue
    <template>
      <button @click="go">{{ $t("cart.submit") }}</button>
    </template>
    //- web/Hint.vue
    <template>
      <p>{{ $t("cart.empty") }}</p>
    </template>
    //- web/Person.vue
    <template>
      <button @click="go">{{ $t("profile.submit") }}</button>
    </template>
    //- web/site.css
    .banner { background: white; }
    //- shop/payments.py
    def pay_now(order):
        if order.basket:
            return order.charge()
    //- shop/views.py
    from flask import Flask, render_template

    app = Flask(__name__)

    @app.route("/account/<int:number>/slips")
    def listing(number):
        return render_template("paper.html", banner=number)
    //- shop/templates/paper.html
    <h1 class="banner">{{ banner }}</h1>
    <table id="totals"></table>
    //- shop/sweep.py
    import os

    def tidy(options, folder):
        if options.keep_old_files:
            return
        folder.clear()

    def tell(files):
        print("keep the old and the new", files)

    def connect():
        return os.environ["SMTP_RELAY_HOST"]
    //- shop/models.py
    from django.db import models

    class Parcel(models.Model):
        shipped_at = models.DateTimeField()

    class Depot(models.Model):
        opened_at = models.DateTimeField()
    //- shop/mail/format.py
    def width(text):
        return len(text)
    //- shop/export/format.py
    def width(text):
        return len(text)
    //- db/monthly.sql
    SELECT month, sum(refunds) FROM ledger GROUP BY month;
    //- deploy/start.sh
    exec gunicorn --workers 2 shop.views:app
    //- deploy/nginx.conf
    client_max_body_size 1m;
"#;

#[track_caller]
fn check_firsts(cases: &[(&str, &str)]) {
    let workspace = Workspace::new(APP);
    let first = |task| {
        let answer = ask_json(&workspace, "", task);
        format!("{} {}", answer["focus"][0]["id"].as_str().unwrap(), answer["verdict"] != "abstain")
    };
    let found: Vec<_> = cases.iter().map(|&(task, _)| (task, first(task))).collect();
    let wanted: Vec<_> = cases.iter().map(|&(task, id)| (task, format!("{id} true"))).collect();
    assert_eq!(found, wanted);
}

#[test]
fn a_label_leads_through_its_key_to_what_shows_it() {
    check_firsts(&[
        ("\"Keep changes\" is greyed out", "web/Person.vue::Person"),
        ("The 'Pay now' button isn't centred, and it's tiny", "web/Till.vue::Till"),
        ("it still says nothing in your basket after a reload", "web/Hint.vue::Hint"),
        ("„Jetzt bezahlen“ ist zu klein", "web/Till.vue::Till"),
    ]);
    let text = ask(&Workspace::new(APP), "", "“Keep changes” is greyed out").stdout;
    assert!(text.contains("Person [shows the label]") && text.contains("profile.submit"), "{text}");
}

#[test]
fn a_url_leads_to_its_handler_and_its_page() {
    let workspace = Workspace::new(APP);
    for task in ["/account/7/slips is blank", "http://localhost:5000/account/7/slips?page=2 is blank"] {
        let answer = ask_json(&workspace, "--limit 2", task);
        let mut found = super::ids(&answer["focus"]);
        found.sort_unstable();
        assert_eq!(found, ["shop/templates/paper.html", "shop/views.py::listing"], "{task}");
    }
}

#[test]
fn a_flag_or_a_setting_leads_to_its_reader_and_a_column_to_its_model() {
    check_firsts(&[
        ("--keep-old-files is ignored", "shop/sweep.py::tidy"),
        ("SMTP_RELAY_HOST should be optional", "shop/sweep.py::connect"),
        ("null value in column shipped_at", "shop/models.py::Parcel"),
    ]);
}

#[test]
fn all_source_competes() {
    check_firsts(&[
        ("the banner's background is too bright in the dark theme", "web/site.css"),
        ("the table of totals has no heading on the page", "shop/templates/paper.html"),
        ("the monthly query counts refunds twice", "db/monthly.sql"),
        ("start more gunicorn workers", "deploy/start.sh"),
        ("nginx refuses a large body", "deploy/nginx.conf"),
    ]);
}

#[test]
fn a_commit_s_scope_says_where_and_its_type_says_nothing() {
    check_firsts(&[
        ("fix(mail): the width of wide text", "shop/mail/format.py::width"),
        ("fix(export): the width of wide text", "shop/export/format.py::width"),
    ]);
    let workspace = Workspace::new(APP);
    let plain = ask(&workspace, "", "tidy the folder").stdout;
    assert_eq!(ask(&workspace, "", "feat: tidy the folder").stdout, plain);
    let first = |task| ask_json(&workspace, "--limit 3", task)["files"].clone();
    assert_eq!(first("fix: should properly tidy folder (#12)"), first("tidy folder"));
}
