# SPDX-License-Identifier: GPL-3.0-or-later
import json
import os
import tarfile

import numpy as np
import pytest
from gnuradio import gr, subspace

from flowgraphs import run
from heimdall import v1_frame
from signals import samples_of, sinks_on, tags_of

NUMBERS = ["i8", "u8"] + [
    f"{number}_{order}"
    for number in ("f32", "f64", "i32", "i16", "u32", "u16")
    for order in ("le", "be")
]


def scene(channels=3, samples=1001):
    """Multiples of 1/128, which every datatype holds exactly."""
    steps = np.random.default_rng(1).integers(-128, 128, (channels, samples, 2))
    return (steps @ [1, 1j] / 128).astype(np.complex64)


def encode(x, datatype="cf32_le"):
    kind, bits = datatype[1], int(datatype[2:].split("_")[0])
    values = np.stack([x.T.real, x.T.imag], -1) if datatype[0] == "c" else x.T.real
    if kind != "f":
        values = (values.astype(float) + (kind == "u")) * 2.0 ** (bits - 1)
    return values.astype(f"{'>' if datatype.endswith('be') else '<'}{kind}{bits // 8}").tobytes()


def write_sigmf(stem, x, datatype="cf32_le", captures=(), data=None, extra=None):
    fields = {"core:datatype": datatype, "core:version": "1.2.5", "core:num_channels": len(x)}
    document = {"global": {**fields, **(extra or {})}, "captures": list(captures)}
    stem.with_suffix(".sigmf-meta").write_text(json.dumps(document))
    stem.with_suffix(".sigmf-data").write_bytes(encode(x, datatype) if data is None else data)
    return stem


def write_collection(folder, x, **fields):
    for c, row in enumerate(x):
        write_sigmf(folder / f"ch{c}", row[None], "ci16_le")
    streams = [{"name": f"ch{c}", "hash": ""} for c in range(len(x))]
    document = {"collection": {"core:version": "1.2.5", "core:streams": streams, **fields}}
    (folder / "all.sigmf-collection").write_text(json.dumps(document))
    return folder / "all.sigmf-collection"


def archive(folder, name="deep/" * 30):
    members = sorted(folder.iterdir(), reverse=True)
    with tarfile.open(folder / "packed.sigmf", "w", format=tarfile.PAX_FORMAT) as tar:
        for member in members:
            tar.add(member, name + member.name)
            member.unlink()
    return folder / "packed.sigmf"


def play(source, channels):
    graph = gr.top_block()
    sinks = sinks_on(graph, source, channels)
    run(graph)
    return samples_of(sinks), sinks[-1]


def check(paths, x, warning=None):
    recording = subspace.Recording(paths)
    np.testing.assert_array_equal(recording.read(), x)
    np.testing.assert_array_equal(recording.read(len(x[0]) // 3, 7), x[:, len(x[0]) // 3:][:, :7])
    assert warning in " ".join(recording.warnings) if warning else not recording.warnings
    return recording


@pytest.mark.parametrize("number", NUMBERS)
def test_every_datatype(tmp_path, number):
    x = scene()
    assert check(write_sigmf(tmp_path / "c", x, "c" + number), x).datatype == "c" + number
    real = subspace.Recording(write_sigmf(tmp_path / "r", x, "r" + number))
    np.testing.assert_array_equal(real.read().real, x.real)


@pytest.mark.parametrize("channels", [1, 2, 5, 8, 129, 256])
def test_any_channel_count_across_read_pieces(tmp_path, channels):
    x = scene(channels, 70_001 // channels)
    check(write_sigmf(tmp_path / "x", x, "ci16_le"), x)


def test_real_samples_lose_their_mirror_image(tmp_path):
    x = np.exp(1j * (0.9 * np.arange(10_000) + np.array([[0], [1]])))
    analytic = subspace.Recording(write_sigmf(tmp_path / "x", x, "rf32_le")).read()
    np.testing.assert_allclose(analytic[:, 64:-64], x[:, 64:-64], atol=3e-4)


@pytest.mark.parametrize("suffix", ["", ".sigmf-meta", ".sigmf-data"])
def test_any_name_of_a_recording(tmp_path, suffix, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sigmf(tmp_path / "x", scene())
    check("x" + suffix, scene())


def test_collections_and_archives(tmp_path):
    points = [{"point": [0, -0.1 * c, 0]} for c in range(3)]
    collection = write_collection(tmp_path, scene(), **{"spatial:element_geometry": points})
    np.testing.assert_allclose(check(collection, scene()).array.positions[:, 1], [0, -0.1, -0.2])
    assert check(archive(tmp_path), scene()).format == "SigMF archive"
    assert len(list(tmp_path.iterdir())) == 1


def test_members_take_their_channel_index_and_phase_offset(tmp_path):
    x = scene()
    for name, c in zip("abc", [2, 0, 1]):
        captures = [{"core:sample_start": 0, "spatial:phase_offset": 90 * c}]
        index = {"spatial:channel_index": c}
        write_sigmf(tmp_path / name, x[c:c + 1] * 1j**c, captures=captures, extra=index)
    np.testing.assert_allclose(subspace.Recording(archive(tmp_path)).read(), x, atol=1e-6)


def test_header_and_trailing_bytes_in_a_foreign_file(tmp_path):
    x = scene()
    data = b"head" + encode(x[:, :500], "cu8") + b"again" + encode(x[:, 500:], "cu8") + b"end"
    captures = [
        {"core:sample_start": 70, "core:header_bytes": 4},
        {"core:sample_start": 570, "core:header_bytes": 5},
    ]
    extra = {"core:dataset": "x.bin", "core:trailing_bytes": 3, "core:offset": 70}
    write_sigmf(tmp_path / "x", x, "cu8", captures, data, extra)
    (tmp_path / "x.sigmf-data").rename(tmp_path / "x.bin")
    check(tmp_path / "x", x)
    check(tmp_path / "x.bin", x)


def test_captures_become_tags_and_a_rounded_time_is_no_gap(tmp_path):
    def capture(start, seconds, **more):
        time = {"core:datetime": f"2020-01-01T00:00:{seconds}Z"} if seconds else {}
        return {"core:sample_start": start, **time, **{f"core:{k}": v for k, v in more.items()}}

    captures = [
        capture(0, "00.000", frequency=1e8),
        capture(100, "00.033", frequency=2e8),
        capture(300, "05.000"),
        capture(600, None, global_index=900),
    ]
    stem = write_sigmf(tmp_path / "x", scene(), captures=captures, extra={"core:sample_rate": 3000})
    y, sink = play(subspace.recording_source(stem), 3)
    np.testing.assert_array_equal(y, scene())
    assert tags_of(sink, "rx_rate") == [(0, 3000)]
    assert tags_of(sink, "rx_freq") == [(0, 1e8), (100, 2e8)]
    assert [offset for offset, _ in tags_of(sink, "gap")] == [300, 600]
    times = [(offset, s - 1577836800 + f) for offset, (s, f) in tags_of(sink, "rx_time")]
    np.testing.assert_allclose(times, [(0, 0), (300, 5), (600, 5.2)])


@pytest.mark.parametrize("dtype", ["<c8", ">c8", "<c16"])
@pytest.mark.parametrize("order", "CF")
def test_numpy_files(tmp_path, dtype, order):
    np.save(tmp_path / "x.npy", scene().astype(dtype, order))
    check(tmp_path / "x.npy", scene())
    np.save(tmp_path / "x.npy", scene().T.astype(dtype, order))
    check(tmp_path / "x.npy", scene(), "[samples, channels]")


def test_one_raw_file_per_channel(tmp_path):
    x = scene(11)
    paths = [tmp_path / f"ch{c}.cf32" for c in range(11)]
    for row, path in zip(x, paths):
        row.tofile(path)
    check(paths[::-1], x[::-1])
    check(tmp_path, x)
    check(sorted(paths), x, "order of their numbers")
    os.truncate(paths[4], 803)
    check(paths, x[:, :100], "ch4.cf32 ends after 100 samples")


def test_heimdall_files(tmp_path):
    x = scene(5, 1200)
    frames = [v1_frame(x[:, 100 * i:][:, :100], i + (i > 5)) for i in range(12)]
    frames.insert(6, v1_frame(x, 6, kind=3))
    for i, frame in enumerate(frames):
        (tmp_path / f"run_{i}.iqf").write_bytes(frame + bytes(4096))
    for paths in (sorted(tmp_path.iterdir()), tmp_path, tmp_path / "run"):
        recording = check(paths, x, "1 (calibration frame)")
    assert (recording.frequency, recording.sample_rate) == (433e6, 2.4e6)
    _, sink = play(subspace.recording_source(recording), 5)
    assert tags_of(sink, "gap") == [(600, "calibration frame")]
    os.truncate(tmp_path / "run_12.iqf", len(frames[12]) - 81)
    check(tmp_path, x[:, :-11], "11 of 100 samples were cut")


def test_truncated_files_give_their_whole_samples(tmp_path):
    x = scene()
    np.save(tmp_path / "x.npy", x)
    os.truncate(tmp_path / "x.npy", (tmp_path / "x.npy").stat().st_size - 9)
    check(tmp_path / "x.npy", x[:, :-2], "2 of 1001 samples were cut")
    (tmp_path / "x.npy").unlink()
    captures = [{"core:sample_start": start} for start in (0, 900)]
    stem = write_sigmf(tmp_path / "x", x, captures=captures, data=encode(x)[: 24 * 500 + 5])
    check(stem, x[:, :500], "5 bytes of an incomplete sample were cut")
    packed = archive(tmp_path, "")
    with tarfile.open(packed) as tar:
        end = tar.getmember("x.sigmf-data").offset_data + 24 * 40
    os.truncate(packed, end)
    check(packed, x[:, :40], "packed.sigmf is truncated")


@pytest.mark.parametrize("name", ["../secret", "{outside}", "link", "a/../../secret"])
def test_no_name_reaches_outside_its_folder(tmp_path, name):
    inner, outside = tmp_path / "inner", tmp_path / "secret"
    inner.mkdir()
    outside.write_bytes(bytes(240))
    (inner / "link").symlink_to(outside)
    name = name.format(outside=outside)
    write_sigmf(inner / "x", scene(), extra={"core:dataset": name})
    collection = write_collection(inner, scene(), **{"core:streams": [[name, ""]]})
    for path in (inner / "x", collection):
        with pytest.raises(ValueError, match="outside its folder"):
            subspace.Recording(path)


@pytest.mark.parametrize(
    "extra, reason",
    [
        ({"core:datatype": "cf16_le"}, 'datatype is "cf16_le"'),
        ({"core:datatype": None}, "no core:datatype"),
        ({"core:num_channels": 0}, "core:num_channels is 0"),
        ({"core:num_channels": 2.5}, "whole number"),
        ({"core:sample_rate": "fast"}, "core:sample_rate is a JSON string"),
        ({"core:extensions": [{"name": "x", "optional": False}]}, 'extension "x"'),
        ({"core:dataset": "gone.bin", "core:metadata_only": True}, "metadata only"),
        ({"padding": [0] * 4_000_000}, "limit is 4000000"),
    ],
)
def test_bad_metadata_is_refused_with_its_reason(tmp_path, extra, reason):
    with pytest.raises(ValueError, match=f"x.sigmf-meta: .*{reason}"):
        subspace.Recording(write_sigmf(tmp_path / "x", scene(), extra=extra))


def test_what_is_no_recording_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing"):
        subspace.Recording(tmp_path / "nothing")
    os.mkfifo(tmp_path / "pipe.cf32")
    with pytest.raises(OSError, match="not a regular file"):
        subspace.Recording(tmp_path / "pipe.cf32")
    for name in ("x.sigmf-meta", "y.sigmf-data", "z.sigmf", "z.npy", "z.iqf", "z.wav"):
        (tmp_path / name).write_bytes(b"\xff" * 2000)
        with pytest.raises(ValueError, match=name):
            subspace.Recording(tmp_path / name)
    os.truncate(tmp_path / "x.sigmf-meta", 65 << 20)
    with pytest.raises(ValueError, match="limit is 64 MiB"):
        subspace.Recording(tmp_path / "x")


def test_a_file_that_shrinks_ends_the_flowgraph_with_a_reason(tmp_path):
    source = subspace.recording_source(write_sigmf(tmp_path / "x", scene()))
    os.truncate(tmp_path / "x.sigmf-data", 10)
    play(source, 3)
    assert "became shorter" in source.failure()


def test_other_peoples_files_are_read_or_refused_truly(shared):
    readable = {
        "sigmf_logo": (2, 288000),
        "V16-beacon-NB-IoT-uplink": (1, 512000),
        "test1": (1, 2048),
        "sample": (1, 16),
    }
    paths = sorted((shared / "sigmf-samples").rglob("*.sigmf-meta"))
    assert len(paths) == 13
    for path in paths:
        if path.stem in readable:
            assert subspace.Recording(path).read().shape == readable[path.stem]
            continue
        reason = "collection.*outside its folder" if path.stem == "index" else "data file .*missing"
        with pytest.raises(ValueError, match=reason):
            subspace.Recording(path)


def test_the_slipped_aalto_recording(shared):
    recording = subspace.Recording(shared / "recordings/aalto-59-slipped")
    assert (recording.frequency, len(recording.array)) == (1240e6, 9)
    assert subspace.find_slips(recording.read()) == [(0, [0, -288, -413, 0, -682, 0, 0, 0, 0])]
    for path in (shared / "recordings").glob("*.sigmf-meta"):
        if "slipped" not in path.name:
            assert subspace.find_slips(subspace.Recording(path).read()) == [], path.name
