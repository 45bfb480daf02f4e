use keyhole_model::catalogue::CATALOGUE;
use keyhole_model::{Download, ModelErrorKind, Source};

fn urls(typed: &str) -> Vec<String> {
    Source::resolve(typed)
        .unwrap()
        .files
        .into_iter()
        .map(|mut wanted| wanted.choices.remove(0).url)
        .collect()
}

#[test]
fn every_way_to_name_a_catalogue_model_is_pinned() {
    let source = Source::resolve("timm/mobilenetv3_large_100.ra_in1k").unwrap();
    let weights = &source.files[1].choices[0];
    assert_eq!(
        weights.url,
        "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k/resolve/main/model.safetensors"
    );
    assert_eq!(
        weights.cache_path.as_deref(),
        Some("models/timm/mobilenetv3_large_100.ra_in1k/model.safetensors")
    );
    assert_eq!(weights.sha256.as_ref(), Some(&CATALOGUE[0].files[1].sha256));
    for typed in [
        "",
        " timm/MobileNetV3_large_100.ra_in1k\n",
        "hf-hub:timm/mobilenetv3_large_100.ra_in1k",
        "hf.co/timm/mobilenetv3_large_100.ra_in1k/",
        "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k?library=timm#usage",
        "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k/tree/main",
        "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k/blob/main/config.json",
        "https://huggingface.co/timm/mobilenetv3_large_100.ra_in1k/resolve/main/model.safetensors?download=true",
    ] {
        assert_eq!(Source::resolve(typed).unwrap(), source, "{typed}");
    }
}

#[test]
fn a_file_on_the_hub_comes_with_its_repositorys_configs() {
    let typed = "https://huggingface.co/me/pets/blob/v2/onnx/model.onnx";
    let expected = [
        "onnx/model.onnx",
        "onnx/model.onnx.data",
        "config.json",
        "preprocessor_config.json",
        "labels.txt",
    ];
    assert_eq!(
        urls(typed),
        expected.map(|file| format!("https://huggingface.co/me/pets/resolve/v2/{file}"))
    );
    assert_eq!(Source::resolve(typed).unwrap().id, "me/pets@v2");
}

#[test]
fn urls_and_paths_keep_their_private_parts_out_of_the_id() {
    let typed = "https://example.org/a/my%20net.onnx?token=secret";
    assert_eq!(urls(typed), [typed, "https://example.org/a/my%20net.onnx.data?token=secret"]);
    assert_eq!(Source::resolve(typed).unwrap().id, "my net.onnx");
    assert_eq!(urls("runs/best.pth"), ["runs/best.pth"]);
    assert_eq!(Source::resolve("/home/me/pets/").unwrap().id, "pets");
    assert_eq!(urls("./pets/")[0], "./pets/model.safetensors");
}

#[test]
fn nonsense_is_refused() {
    for typed in [
        "resnet18",
        "https://huggingface.co/models",
        "hf.co/a/../b",
        "hf.co/a/b/blob/main/../../c.pth",
    ] {
        assert_eq!(
            Source::resolve(typed).unwrap_err().kind(),
            ModelErrorKind::BadSource,
            "{typed}"
        );
    }
}

#[test]
fn a_checksum_mismatch_names_the_file() {
    // The digest of "abc" is FIPS 180-2's first example.
    let sha256 =
        Some("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad".to_owned());
    let download =
        Download { sha256, ..Source::resolve("a.onnx").unwrap().files[0].choices[0].clone() };
    assert_eq!(download.verify(b"abc"), Ok(()));
    let error = download.verify(b"abd").unwrap_err();
    assert!(error.kind() == ModelErrorKind::Checksum && error.to_string().contains("a.onnx"));
}
