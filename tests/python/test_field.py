# SPDX-License-Identifier: GPL-3.0-or-later
"""A station's position, and the feeds."""
import csv
import functools
import http.client
import json
import operator
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from gnuradio import gr, subspace

from command import LAUNCHER, decisions, gr_subspace
from fixes import FOX, START, travel, way
from flowgraphs import feed, run, wait_until
from heimdall import HeimdallV1
from signals import band, noise
from test_recording import write_sigmf
from test_sinks import ARRAY, TAGS, emitters


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sentence(body):
    return f"${body}*{functools.reduce(operator.xor, body.encode()):02X}\r\n"


def moment(second):
    return datetime.fromtimestamp(START + second, timezone.utc)


def nmea(second, place, speed=10.0, course=90.0, valid=True):
    def angle(value, digits, signs):
        return f"{int(abs(value)):0{digits}}{abs(value) % 1 * 60:09.6f},{signs[value < 0]}"

    clock = moment(second).strftime("%H%M%S.%f")[:-4]
    where = f"{angle(place[0], 2, 'NS')},{angle(place[1], 3, 'EW')}"
    return (sentence(f"GPGGA,{clock},{where},{int(valid)},08,0.9,500.0,M,46.9,M,,")
            + sentence(f"GPRMC,{clock},{'VA'[valid]},{where},{speed * 3600 / 1852:.2f},{course},"
                       f"{moment(second):%d%m%y},,,{'NA'[valid]}"))


def gpx(*segments):
    return '<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1"><trk>' + "".join(
        "<trkseg>" + "".join(
            f'<trkpt lat="{place[0]}" lon="{place[1]}"><time>{moment(second).isoformat()}</time>'
            "</trkpt>" for second, place in points) + "</trkseg>" for points in segments
    ) + "</trk></gpx>"


HOME = (-33.5, -70.6)
# East at 10 m/s, parked from 10 s to 20 s, and unseen from 25 s to 40 s.
DRIVE = [(second, travel(HOME, 90, 10 * (min(second, 10) + max(second - 20, 0))))
         for second in [*range(26), *range(40, 45)]]


@pytest.mark.parametrize("content", [
    "".join(nmea(second, place, 0.3 if 10 < second < 20 else 10) for second, place in DRIVE),
    "".join("12:00 " + nmea(second, place, 0.3 if 10 < second < 20 else 10)
            + nmea(second + 0.5, FOX).replace("4801", "4802") for second, place in DRIVE),
    "\ufeff" + gpx(DRIVE)], ids=["nmea", "prefixes and bad checksums", "gpx"])
def test_a_track_is_matched_by_time_and_never_stale(content):
    Path("track").write_text(content)
    station = subspace.Station("CAR", gps="track")
    moving, parked = station.at(START + 4.25, 0.5), station.at(START + 15)
    assert way((moving.latitude_deg, moving.longitude_deg), travel(HOME, 90, 45))[1] < 0.05
    assert (moving.heading_deg, moving.speed_m_s) == pytest.approx((90, 10), abs=0.01)
    assert moving.true_bearing_deg(-100) == pytest.approx(350, abs=0.01)
    assert parked.fix and parked.heading_deg is None
    assert not any(station.at(START + second).fix for second in (-1, 25.5, 39, 44.5, 1000))
    assert subspace.Station("CAR", heading=7, gps="track").at(START + 15).heading_deg == 7


def test_a_lost_fix_a_compass_and_a_turn_through_north():
    Path("track").write_text(
        nmea(0, FOX, course=350) + nmea(1, FOX, course=10) + nmea(2, FOX, valid=False)
        + "".join(nmea(second, FOX, speed=0) + sentence("HEHDT,123.0,T") for second in (3, 4)))
    station = subspace.Station(gps="track")
    turning = station.at(START + 0.75)
    assert turning.heading_deg == pytest.approx(5) and turning.heading_error_deg > 3
    assert not station.at(START + 1.5).fix and station.at(START + 3.5).heading_deg == 123
    Path("track").write_text(gpx(DRIVE[:3], DRIVE[3:6]))
    assert not subspace.Station(gps="track").at(START + 2.2).fix
    Path("track").write_text("hello")
    with pytest.raises(ValueError, match="track: has no position"):
        subspace.Station(gps="track")


def write_scene(rate, windows=4, azimuths=(-70,)):
    write_sigmf(Path("scene"), emitters(*azimuths, samples=5120 * windows),
                extra={"core:sample_rate": rate},
                captures=[{"core:sample_start": 0, "core:frequency": 433e6,
                           "core:datetime": moment(0).isoformat()}])
    return "recover", "scene", "--array", "uca:0.4"


def test_the_station_reaches_every_output():
    command = *write_scene(1e6), "--station", "ROOF,60.19,24.83,100"
    text = gr_subspace(*command, "--csv", "a.csv", "--kraken-csv", "a.log", "--map", "a.json",
                       "--annotations", "a.sigmf-meta", "--out", "wave").stdout
    assert "ROOF at 60.190000, 24.830000" in text and "true 30.0°" in text
    result = decisions(*command)[0]
    row = next(csv.DictReader(Path("a.csv").open()))
    assert result["sources"][0]["true_bearing_deg"] == pytest.approx(30, abs=0.1)
    assert float(row["true_bearing_deg"]) == pytest.approx(30, abs=0.1)
    for keys in (result, row, json.loads(Path("a.json").read_text())):
        assert (keys["station"], float(keys["latitude_deg"])) == ("ROOF", 60.19)
    assert Path("a.log").read_text().split(", ")[7:11] == ["ROOF", "60.19", "24.83", "100"]
    for name in ("a", "wave-0"):
        capture = json.loads(Path(f"{name}.sigmf-meta").read_text())["captures"][0]
        assert capture["core:geolocation"]["coordinates"] == [24.83, 60.19]


def test_results_say_when_there_is_no_fix_or_heading_and_the_log_has_the_apps_pace():
    Path("drive.gpx").write_text(gpx(DRIVE))
    found = decisions(*write_scene(20480, 140, (-70, 20)), "--gps", "drive.gpx",
                      "--kraken-csv", "log")
    moving, parked, lost = (found[4 * second] for second in (5, 15, 30))
    assert moving["sources"][0]["true_bearing_deg"] == pytest.approx(20, abs=0.1)
    assert parked["fix"] and "true_bearing_deg" not in parked["sources"][0]
    assert not lost["fix"] and "latitude_deg" not in lost
    rows = [line.split(", ") for line in Path("log").read_text().splitlines()]
    assert [row[1] for row in rows] == ["290", "20"] * 35
    assert [float(rows[2 * second][2]) > 0 for second in (5, 15, 30)] == [True, False, False]


def test_a_survey_on_a_drive_gives_a_fix_from_one_long_signal():
    rate, rng = 25_000, np.random.default_rng(0)
    path = [travel(travel(FOX, 235, 700), 90, 25 * step / 10) for step in range(401)]
    Path("drive.nmea").write_text("".join(nmea(k, path[10 * k], 25) for k in range(41)))
    response = np.repeat([ARRAY.steering(way(place, FOX)[0] - 90) for place in path[:400]], 2500, 0)
    x = 2 * response.T * band(rng, 40 * rate, 0.2, 0.2) + noise(rng, 5, 40 * rate)
    write_sigmf(Path("scene"), x, extra={"core:sample_rate": rate},
                captures=[{"core:sample_start": 0, "core:frequency": 433e6,
                           "core:datetime": moment(0).isoformat()}])
    done = gr_subspace("survey", "scene", "--array", "uca:0.4", "--gps", "drive.nmea", "--json",
                       "--csv", "a.csv", "--kraken-csv", "a.log")
    Path("a.jsonl").write_text(done.stdout)
    assert 30 <= len(Path("a.log").read_text().splitlines()) <= 45
    for name in ("a.jsonl", "a.csv", "a.log"):
        fix = json.loads(gr_subspace("locate", name, "--json").stdout)
        assert way((fix["latitude_deg"], fix["longitude_deg"]), FOX)[1] < 30, name


def test_a_survey_names_its_station_and_serves():
    gr_subspace("simulate", "scene", "--array", "uca:0.4", "--channels", 5, "--rate", "100k",
                "--duration", "2s", "--source", "-70:10,offset=20k,bandwidth=5k")
    command = "survey", "scene", "--station", "ROOF,60.19,24.83,100"
    only, = decisions(*command, "--out", "wave")
    assert only["true_bearing_deg"] == pytest.approx(30, abs=0.2)
    assert "core:geolocation" in Path("wave-0.sigmf-meta").read_text()
    with subprocess.Popen([LAUNCHER, *command, "--serve", "0"], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        port = int(process.stderr.readline().split(":")[2].split("/")[0])
        wait_until(lambda: ", 290, " in fetch(port, "/DOA_value.html")[1])
        assert f" {only['true_bearing_deg']:.1f}° " in process.stdout.read()


@contextmanager
def gpsd(log):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("log.nmea").write_text(log)
    with subprocess.Popen(["gpsfake", "-q", "-n", "-t", "-c", "0.05", "-P", str(port), "log.nmea"],
                          start_new_session=True) as fake:
        def listening():
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0
        try:
            wait_until(listening)
            yield f"gpsd://127.0.0.1:{port}"
        finally:
            os.killpg(fake.pid, signal.SIGTERM)


def test_a_real_gpsd_gives_the_place_until_it_falls_silent():
    log = "".join(nmea(second, travel(FOX, 45, second), course=45) for second in range(600))
    with HeimdallV1(lambda _: 0.02 * emitters(-70, samples=5120)) as radio, gpsd(log) as address:
        station = subspace.Station("CAR", gps=address)
        wait_until(lambda: station.at().fix)
        found = decisions("recover", radio.address, "--array", "uca:0.4", "--gps", address,
                          "--station", "CAR", "--duration", 50 * 5120)
    last = found[-1]
    assert way(FOX, (last["latitude_deg"], last["longitude_deg"]))[0] == pytest.approx(45, abs=1)
    assert last["sources"][0]["true_bearing_deg"] == pytest.approx(335, abs=0.2)
    wait_until(lambda: not station.at().fix, timeout=5)


def fetch(port, path, method="GET"):
    client = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    client.request(method, path)
    response = client.getresponse()
    return response.status, response.read().decode()


def test_the_feeds_hold_each_live_emitter_and_nothing_else():
    server = subspace.feed_server(5, "0", subspace.Station("A<B", 60.19, 24.83, 100))
    port = server.port()
    assert server.host() == "127.0.0.1" and fetch(port, "/DOA_value.html") == (200, "")
    graph, chain = gr.top_block(), subspace.recovery(ARRAY)
    feed(graph, emitters(-70, 20), chain, TAGS)
    graph.connect(chain, server)
    with ExitStack() as slow_clients:
        for _ in range(10):
            slow_clients.enter_context(socket.create_connection(("127.0.0.1", port))).send(b"GET /")
        run(graph)
        rows = [line.split(", ") for line in fetch(port, "/DOA_value.html")[1].splitlines()]
        data = ElementTree.fromstring(fetch(port, "/doa.xml")[1])
    assert [(len(row), row[1]) for row in rows] == [(377, "290"), (377, "20")]
    assert data.findtext("STATION_ID") == "A<B" and float(data.findtext("FREQUENCY")) == 433
    on_the_map = float(data.findtext("LOCATION/HEADING")) + 360 - float(data.findtext("DOA"))
    assert on_the_map % 360 == pytest.approx(30, abs=0.1)
    assert int(data.findtext("CONF")) > 1000 and int(data.findtext("TIME")) // 1000 == START
    for path in ("/", "/doaxxml", "/../etc/passwd", "/doa.xml/x"):
        assert fetch(port, path)[0] == 404
    assert fetch(port, "/doa.xml", "POST")[0] == 405
    with pytest.raises(OSError, match="cannot listen"):
        subspace.feed_server(5, str(port))
    wait_until(lambda: fetch(port, "/DOA_value.html")[1] == "", timeout=5)
    assert ElementTree.fromstring(fetch(port, "/doa.xml")[1]).findtext("CONF") == "0"


def test_the_command_serves_and_stops_with_a_client_still_connected():
    with subprocess.Popen([LAUNCHER, *write_scene(5120, 60), "--serve", "0", "--json"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        port = int(process.stderr.readline().split(":")[2].split("/")[0])
        wait_until(lambda: ", 290, " in fetch(port, "/DOA_value.html")[1])
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.send(b"GET /")
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 130


def test_the_monitor_gives_each_emitter_once():
    graph, chain, monitor = gr.top_block(), subspace.recovery(ARRAY), subspace.air_monitor(5)
    feed(graph, emitters(-70, 20), chain, TAGS)
    graph.connect(chain, monitor)
    run(graph)
    view = monitor.take_view()
    assert sorted(seen.azimuth_deg for seen in view.sightings) == pytest.approx([-70, 20], abs=0.2)
    assert (view.sample_count, view.frequency_hz) == (20480, 433e6)
    assert np.round(view.spectrum_db) == [20] and monitor.take_view() is None
