use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::convert::{format_hex, quantize_tensors};
use crate::*;

const HEADER_SIZE: u64 = 8;
const SHARD_SOURCE_SIZE: u64 = 40;

fn list_tensors(shard_index: usize) -> Vec<TensorSpec> {
    vec![
        TensorSpec { name: format!("{shard_index}.bias"), shape: vec![2], is_quantized: false },
        TensorSpec { name: format!("{shard_index}.weight"), shape: vec![2, 4], is_quantized: true },
    ]
}

fn encode_floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

/// Returns the manifest of a model with two small shards, its hub file and its shards.
fn create_model() -> (Manifest, Vec<u8>, Vec<Vec<u8>>) {
    let hub_file = encode_floats((0..22_u8).map(|index| f32::from(index).sin()));
    let hash_bytes = |bytes: &[u8]| &*format_hex(&Sha256::digest(bytes)).leak();
    let (shards, files): (Vec<_>, Vec<_>) = (0..2)
        .map(|index| {
            let start = HEADER_SIZE + index as u64 * SHARD_SOURCE_SIZE;
            let bytes = quantize_tensors(&list_tensors(index), &hub_file[start as usize..]);
            (Shard::new(start..start + SHARD_SOURCE_SIZE, bytes.len() as u64, hash_bytes(&bytes)), bytes)
        })
        .unzip();
    let (hub_size, hub_sha256) = (hub_file.len() as u64, hash_bytes(&hub_file));
    (Manifest { hub_size, hub_sha256, shards: shards.leak(), list_tensors, ..CHRONOS_2 }, hub_file, files)
}

#[derive(Clone, Copy)]
enum Reply {
    /// Honours the range, and closes the connection after this many bytes.
    Range(usize),
    WholeFile,
    Status(u16),
}

/// Serves `file` on a local port, with one reply for each request. The thread returns the requested offsets.
fn start_server(file: &[u8], replies: &[Reply]) -> (HubSettings, JoinHandle<Vec<usize>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (file, replies) = (file.to_vec(), replies.to_vec());
    let serve_request = move |reply| {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(|line| line.unwrap().to_lowercase());
        let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        assert_eq!(lines[0], "get /amazon/chronos-2/resolve/main/model.safetensors http/1.1");
        let range = lines.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
        let offset: usize = range.trim_end_matches('-').parse().unwrap();
        let (status, body, limit) = match reply {
            Reply::Range(limit) => (206, &file[offset..], limit),
            Reply::WholeFile => (200, &file[..], usize::MAX),
            Reply::Status(status) => (status, &[][..], 0),
        };
        let head =
            format!("HTTP/1.1 {status} \r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), &body[..limit.min(body.len())]].concat()).unwrap();
        offset
    };
    let settings =
        HubSettings { endpoint, timeout: Duration::from_secs(30), is_offline: false, cache_directory: None };
    (settings, std::thread::spawn(move || replies.into_iter().map(serve_request).collect()))
}

fn install_shards(manifest: &Manifest, directory: &Path, settings: &HubSettings) -> Result<(), String> {
    manifest.install_shards(directory, settings, false, &mut |_| {}).map_err(|error| error.to_string())
}

#[test]
fn rows_are_scaled_to_127_and_rounded_half_to_even() {
    let source = encode_floats([7.0, 8.0, -254.0, 1.0, 3.0, 100.9, 0.0, 0.0, 0.0, 0.0]);
    let shard = quantize_tensors(&list_tensors(0), &source);
    let (header, data) = shard[8..].split_at(u64::from_le_bytes(shard[..8].try_into().unwrap()) as usize);
    assert_eq!(
        str::from_utf8(header).unwrap().trim_end(),
        concat!(
            r#"{"0.bias":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},"#,
            r#""0.weight":{"dtype":"I8","shape":[2,4],"data_offsets":[8,16]},"#,
            r#""0.weight.scale":{"dtype":"F32","shape":[2],"data_offsets":[16,24]}}"#
        )
    );
    let values = [-127, 0, 2, 50, 0, 0, 0, 0].map(i8::cast_unsigned);
    assert_eq!(data, [encode_floats([7.0, 8.0]), values.into(), encode_floats([2.0, 0.0])].concat());
}

#[test]
fn chronos_shards_cover_the_hub_file() {
    assert!(CHRONOS_2.shards.is_sorted_by(|left, right| left.hub_range.end == right.hub_range.start));
    assert_eq!(CHRONOS_2.shards.last().unwrap().hub_range.end, CHRONOS_2.hub_size);
    for (index, shard) in CHRONOS_2.shards.iter().enumerate() {
        let tensors = (CHRONOS_2.list_tensors)(index);
        let value_count: usize = tensors.iter().map(|tensor| tensor.shape.iter().product::<usize>()).sum();
        assert_eq!(4 * value_count as u64, shard.hub_range.end - shard.hub_range.start);
        assert!(shard.size < 50_000_000);
    }
    assert_eq!(format_megabytes(CHRONOS_2.get_int8_size()), "120 MB");
}

/// The pinned hashes are those of a conversion in NumPy: `np.rint(w / (np.abs(w).max(1) / 127)[:, None])`.
#[test]
fn the_real_hub_file_converts_to_the_pinned_hashes() {
    let Some(directory) = find_test_weights() else { return };
    assert_eq!(CHRONOS_2.read_shards(&directory.join(HUB_FILE_NAME)).unwrap().len(), 25);
}

#[test]
fn an_interrupted_download_resumes() {
    let ((manifest, hub_file, shards), directory) = (create_model(), tempfile::tempdir().unwrap());
    let replies = [Reply::Range(30), Reply::Status(503), Reply::Range(20), Reply::Range(usize::MAX)];
    let (settings, server) = start_server(&hub_file, &replies);
    let message = install_shards(&manifest, directory.path(), &settings).unwrap_err();
    assert!(message.ends_with("failed: the server answered with status 503."), "{message}");
    install_shards(&manifest, directory.path(), &settings).unwrap();
    assert_eq!(server.join().unwrap(), [0, 30, 30, 50]);
    assert_eq!(manifest.read_shards(directory.path()).unwrap(), shards);

    let offline_settings = HubSettings { is_offline: true, ..settings };
    install_shards(&manifest, directory.path(), &offline_settings).unwrap();
    assert_eq!(manifest.delete_shards(directory.path()).unwrap(), manifest.get_int8_size());
    let message = install_shards(&manifest, directory.path(), &offline_settings).unwrap_err();
    assert!(message.ends_with("HF_HUB_OFFLINE is set."), "{message}");
}

#[test]
fn a_server_may_ignore_the_range() {
    let ((manifest, hub_file, _), directory) = (create_model(), tempfile::tempdir().unwrap());
    let (settings, _) = start_server(&hub_file, &[Reply::Range(30), Reply::WholeFile]);
    manifest.install_shards(directory.path(), &settings, true, &mut |_| {}).unwrap();
    assert_eq!(std::fs::read(directory.path().join(HUB_FILE_NAME)).unwrap(), hub_file);
}

#[test]
fn a_damaged_download_is_discarded() {
    let ((manifest, mut hub_file, _), directory) = (create_model(), tempfile::tempdir().unwrap());
    let (settings, _) = start_server(b"<html>Sign in</html>", &[Reply::WholeFile]);
    let message = install_shards(&manifest, directory.path(), &settings).unwrap_err();
    assert!(message.ends_with("it has 20 bytes instead of 88."), "{message}");

    hub_file[50] ^= 1;
    let (settings, _) = start_server(&hub_file, &[Reply::WholeFile]);
    let message = install_shards(&manifest, directory.path(), &settings).unwrap_err();
    assert!(message.ends_with("its SHA-256 hash does not match."), "{message}");
    assert_eq!(manifest.delete_shards(directory.path()).unwrap(), 0);
}

#[test]
fn the_hub_cache_replaces_a_download_and_repairs_a_damaged_shard() {
    let ((manifest, hub_file, shards), directory) = (create_model(), tempfile::tempdir().unwrap());
    let blob_directory = directory.path().join("models--amazon--chronos-2/blobs");
    std::fs::create_dir_all(&blob_directory).unwrap();
    std::fs::write(blob_directory.join(manifest.hub_sha256), hub_file).unwrap();
    let (settings, _) = start_server(&[], &[]);
    let settings =
        HubSettings { is_offline: true, cache_directory: Some(directory.path().into()), ..settings };
    install_shards(&manifest, directory.path(), &settings).unwrap();

    std::fs::write(directory.path().join(manifest.get_shard_name(1)), vec![0; shards[1].len()]).unwrap();
    let message = manifest.read_shards(directory.path()).unwrap_err().to_string();
    assert!(message.contains("int8-02-of-02.safetensors is damaged"), "{message}");
    install_shards(&manifest, directory.path(), &settings).unwrap();
    assert_eq!(manifest.read_shards(directory.path()).unwrap(), shards);
}

#[test]
fn the_hub_file_is_read_by_its_path_or_its_directory() {
    let ((manifest, hub_file, shards), directory) = (create_model(), tempfile::tempdir().unwrap());
    let message = manifest.read_shards(directory.path()).unwrap_err().to_string();
    assert!(message.ends_with("has neither model.safetensors nor int8-01-of-02.safetensors."), "{message}");
    let path = directory.path().join(HUB_FILE_NAME);
    std::fs::write(&path, &hub_file).unwrap();
    assert_eq!(manifest.read_shards(&path).unwrap(), shards);
    assert_eq!(manifest.read_shards(directory.path()).unwrap(), shards);
    std::fs::write(&path, &hub_file[..80]).unwrap();
    assert!(manifest.read_shards(&path).unwrap_err().to_string().ends_with("it has 80 bytes instead of 88."));
}
