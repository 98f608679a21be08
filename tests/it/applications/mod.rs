//! Routes, what they run and what requests them, and the answers that rest on these.

mod answers;
mod breaks;
mod c_sharp;
mod go;
mod idioms;
mod java;
mod javascript;
mod kotlin;
mod php;
mod properties;
mod python;
mod ruby;
mod rust;

use expect_test::Expect;
use serde_json::Value;

use crate::harness::Workspace;

/// A back end with a table, and a front end that requests it through a client of its own.
const SHOP: &str = r#"
    //- api/main.py
    from fastapi import FastAPI
    from api import orders

    PREFIX = "/api"
    app = FastAPI()
    app.include_router(orders.router, prefix=PREFIX)
    //- api/__init__.py
    //- api/orders.py
    from fastapi import APIRouter, Depends
    from api import store

    def current_user(): ...

    router = APIRouter(prefix="/orders", dependencies=[Depends(current_user)])

    @router.get("/{id}")
    def show(id: int):
        return store.load(id)

    @router.delete("/{id}")
    def cancel(id: int): ...
    //- api/store.py
    from api.models import Order

    def load(id):
        return Order()
    //- api/models.py
    from sqlalchemy import Column

    class Order:
        id = Column()
        unit_price = Column()

    class OrderOut:
        id: int
        unit_price: int

    class Ordering:
        unit_price: int
    //- api/migrations/first.py
    //- tests/test_orders.py
    from fastapi.testclient import TestClient
    from api.main import app

    def test_show():
        TestClient(app).get("/api/orders/7")
    //- web/client.ts
    export interface OrderView {
      id: number;
      unitPrice: number;
    }

    const BASE = "/api";
    const call = (path: string, method = "GET") => fetch(`${BASE}${path}`, { method });

    export function getOrder(id: number) {
      return call(`/orders/${id}`);
    }
"#;

fn replace(workspace: &Workspace, path: &str, old: &str, new: &str) {
    let text = workspace.read(path);
    assert!(text.contains(old), "{path} has no {old}");
    workspace.write(path, text.replace(old, new));
}

#[track_caller]
fn check_routes(fixture: &str, expect: Expect) {
    expect.assert_eq(&routes(&Workspace::new(fixture)));
}

/// A line for each route: its handler after `->`, its guards in brackets, and what requests or names it after `<-`.
fn routes(workspace: &Workspace) -> String {
    let rows: Vec<Value> =
        workspace.succeed("export").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let short = |id: &Value| id.as_str().unwrap().rsplit("::").next().unwrap().to_owned();
    let ends = |route: &Value, [near, far]: [&str; 2], vias: &[&str]| {
        let edges = rows.iter().filter(|row| row[near] == route["id"] && vias.iter().any(|via| row["via"] == *via));
        let doubt = |edge: &Value| if edge["confidence"] == "possible" { "?" } else { "" };
        let mut names: Vec<_> = edges.map(|edge| short(&edge[far]) + doubt(edge)).collect();
        names.sort();
        names.dedup();
        Some(names.join(" ")).filter(|names| !names.is_empty())
    };
    let line = |route: &Value| {
        let handler = match &route["handler"] {
            Value::Null => "a library".to_owned(),
            handler if route["is_inline"] == true => format!("in {}", short(&handler["id"])),
            handler => short(&handler["id"]),
        };
        let guards = ends(route, ["from", "to"], &["guard"]).map(|names| format!(" [{names}]"));
        let users = ends(route, ["to", "from"], &["request", "key"]).map(|names| format!(" <- {names}"));
        let (method, pattern) = (route["method"].as_str().unwrap_or("ANY"), route["pattern"].as_str().unwrap());
        format!("{method} {pattern} -> {handler}{}{}\n", guards.unwrap_or_default(), users.unwrap_or_default())
    };
    workspace.json("explore --view routes --limit 0")["routes"].as_array().unwrap().iter().map(line).collect()
}
