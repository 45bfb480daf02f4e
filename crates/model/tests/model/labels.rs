use keyhole_model::parse_labels;

#[test]
fn every_usual_form_gives_the_same_labels() {
    for text in [
        "cat\ncafé, noir\ndog",
        "\u{feff}cat\r\ncafé, noir \r\ndog\r\n\r\n",
        "cat\rcafé, noir\rdog\r",
        "0 cat\n1 café, noir\n2 dog\n",
        "My classes\n\ncount;name;id;\n12;cat;0.0;\n;;;\n7;café, noir;1.0;\n3;dog;2.0;",
        "{0: 'cat',\n 1: 'café, noir',\n 2: 'dog'}",
        "2: dog\n0: cat\n1: café, noir",
        "index,label\n0,cat\n1,\"café, noir\"\n2,dog\n",
        "\u{feff}[\"cat\", \"caf\\u00e9, noir\", \"dog\"]",
        r#"{"2": "dog", "0": "cat", "1": "café, noir"}"#,
        r#"{"dog": 2, "cat": 0, "café, noir": 1}"#,
        r#"{"0": ["n1", "cat"], "1": ["n2", "café, noir"], "2": ["n3", "dog"]}"#,
        r#"{"model_type": "vit", "id2label": {"0": "cat", "1": "café, noir", "2": "dog"}}"#,
        r#"{"label_names": ["cat", "n2", "dog"], "label_descriptions": {"n2": "café, noir"}}"#,
    ] {
        assert_eq!(
            parse_labels("labels", text.as_bytes()).unwrap(),
            ["cat", "café, noir", "dog"],
            "{text}"
        );
    }
}

#[test]
fn indices_sort_as_numbers() {
    let entries: Vec<_> = (0..12).map(|index| format!("\"{index}\": \"c{index}\"")).collect();
    let labels = parse_labels("labels", format!("{{{}}}", entries.join(",")).as_bytes()).unwrap();
    assert_eq!((labels[2].as_str(), labels[10].as_str()), ("c2", "c10"));
}

#[test]
fn labels_that_start_with_numbers_stay_whole() {
    assert_eq!(parse_labels("labels", b"10 cent\n2 euro").unwrap(), ["10 cent", "2 euro"]);
    assert_eq!(parse_labels("labels", b"1\n0").unwrap(), ["1", "0"]);
}

#[test]
fn what_is_not_labels_is_refused_with_the_cause() {
    assert!(parse_labels("mine.json", b"[1,").unwrap_err().to_string().contains("not valid JSON"));
    for (bytes, cause) in [
        (&b"\n"[..], "expected a label"),
        (br#"{"0": "a", "2": "b"}"#, "each index"),
        (b"caf\xe9", "UTF-8"),
    ] {
        let message = parse_labels("mine.txt", bytes).unwrap_err().to_string();
        assert!(message.contains("mine.txt") && message.contains(cause), "{message}");
    }
}
