//! Starting, ending, and messages that make no sense.

use serde_json::{Value, json};

use crate::client::{Client, range_of};
use crate::{URI, WARNING};

#[test]
fn it_exits_with_its_input_still_open() {
    let mut client = Client::start();
    client.request("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(0));
}

#[test]
fn it_exits_in_the_middle_of_a_burst() {
    let mut client = Client::start();
    client.open(URI, WARNING);
    (2..300).for_each(|version| client.change(URI, version, json!([{"text": WARNING}])));
    client.ask("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(0));
}

#[test]
fn it_exits_with_1_if_no_shutdown_came_first() {
    let mut client = Client::start();
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(1));

    let mut client = Client::start();
    client.close_input();
    assert_eq!(client.exit_status(), Some(1));
}

#[test]
fn bad_requests_get_errors_and_it_goes_on() {
    let mut client = Client::start();
    let unknown = client.ask("textDocument/nothing", json!({}));
    assert_eq!(client.response(unknown)["error"]["code"], -32601);
    let malformed = client.ask("textDocument/hover", json!({"position": "here"}));
    assert_eq!(client.response(malformed)["error"]["code"], -32602);
    let position = &range_of(WARNING, "warfarin")["start"];
    assert_eq!(client.about("untitled:never-opened", "textDocument/hover", json!({"position": position})), Value::Null);
    assert_eq!(client.open(URI, WARNING).len(), 1);
}
