//! Schemas as servers really send them, and as a hostile one might.

use montane_agent::{Surroundings, Tool, Toolbox, Transcript, Wire};
use serde_json::{Value as Json, json};

fn toolbox(tools: Json) -> Result<Toolbox, String> {
    Toolbox::new(serde_json::from_value::<Vec<Tool>>(tools).unwrap(), Wire::Json).map_err(|error| error.to_string())
}

#[test]
fn objects_are_typed_dicts_and_required_parameters_come_first() {
    let issue = json!({"type": "object", "required": ["id"], "properties": {
        "id": {"type": "integer"},
        "state": {"enum": ["open", "closed"]},
        "parent": {"anyOf": [{"$ref": "#/definitions/Issue"}, {"type": "null"}]},
    }});
    let tools = toolbox(json!([{
        "name": "list-issues", "module": "tracker", "is_async": true, "description": "The issues.",
        "parameters": {"type": "object", "required": ["from"], "properties": {
            "labels": {"type": ["array", "null"], "items": {"type": "string"}},
            "from": {"type": "string", "format": "date", "description": "The first\nday"},
        }},
        "returns": {"type": "array", "items": {"$ref": "#/definitions/Issue"}, "definitions": {"Issue": issue}},
    }]));
    let expected = r#"from typing import Literal, NotRequired, TypedDict

class Issue(TypedDict):
    id: int
    state: NotRequired[Literal["open", "closed"]]
    parent: NotRequired[Issue | None]

async def list_issues(from_: str, labels: list[str] | None = ...) -> list[Issue]:
    """The issues.

    from_: The first day (format "date")
    """
"#;
    assert_eq!(tools.unwrap().stubs(Some("tracker")), expected);
}

#[test]
fn names_and_descriptions_stay_text() {
    let tools = toolbox(json!([{
        "name": "__x(): pass\nimport os", "description": "\"\"\"\"\rimport os\n```\n\\",
        "parameters": {"properties": {"a=os.x()": {"const": "\"]\nimport os", "description": "\u{2028}b"}}},
    }]))
    .unwrap();
    let expected = r#"from typing import Any, Literal

def _x____pass_import_os(a_os_x__: Literal["\"]\nimport os"] = ...) -> Any:
    """\"\"\"" import os
    ```
    \\

    a_os_x__: b
    """
"#;
    assert_eq!(tools.stubs(None), expected);
    assert!(tools.instructions(&Surroundings::default()).contains(&format!("````python\n{expected}````")));
}

#[test]
fn names_that_meet_inside_are_refused() {
    assert_eq!(toolbox(json!([{"name": "a-b"}, {"name": "a_b"}])).unwrap_err(), "two tools are named a_b");
    assert!(toolbox(json!([{"name": "a", "module": "one"}, {"name": "a", "module": "two"}])).is_ok());
}

#[test]
fn references_that_loop_are_any_and_those_that_multiply_are_refused() {
    let looping = json!({"type": "array", "items": {"$ref": "#"}});
    assert!(toolbox(json!([{"name": "f", "returns": looping}])).unwrap().stubs(None).contains("list[list[Any]]"));
    let level = |n: usize| (n.to_string(), json!({"anyOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); 4]}));
    let returns = json!({"$ref": "#/$defs/0", "$defs": Json::Object((0..25).map(level).collect())});
    let refusal = toolbox(json!([{"name": "f", "returns": returns}])).unwrap_err();
    assert!(refusal.starts_with("the tool f cannot be used: its schema is over"), "{refusal}");
}

#[test]
fn a_search_gives_the_best_matches_under_their_modules() {
    let tools = toolbox(json!([
        {"name": "read", "module": "disk", "description": "Read a file, such as mail."},
        {"name": "send_mail", "module": "post"},
        {"name": "other", "module": "post"},
    ]))
    .unwrap();
    assert_eq!(tools.search("Mail", 1), "# module post\nfrom typing import Any\n\ndef send_mail() -> Any: ...\n");
    assert!(tools.search("mail", 5).starts_with("# module disk\n") && tools.search("nothing", 5).is_empty());
}

#[test]
fn a_transcript_is_whole_up_to_its_limit_and_accounts_for_every_character_beyond() {
    for (length, piece) in [(0, 1), (199, 7), (200, 200), (201, 1), (5000, 13), (5000, 5000)] {
        let text: Vec<char> = "añ€😀b".chars().cycle().take(length).collect();
        let mut transcript = Transcript::new(200);
        text.chunks(piece).for_each(|chunk| transcript.push(&String::from_iter(chunk)));
        let (shown, whole) = (transcript.finish(""), String::from_iter(&text));
        let Some((head, rest)) = shown.split_once("\n[... ") else {
            assert!(length <= 200 && shown == whole);
            continue;
        };
        let (count, tail) = rest.split_once(" characters left out ...]\n").unwrap();
        assert!(length > 200 && shown.chars().count() <= 200 && whole.starts_with(head) && whole.ends_with(tail));
        assert_eq!(head.chars().count() + count.parse::<usize>().unwrap() + tail.chars().count(), length);
    }
}
