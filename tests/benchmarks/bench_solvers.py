# SPDX-License-Identifier: GPL-3.0-or-later
"""CoNo-SBL against plain sparse Bayesian learning, cold, warm and on any dictionary."""
from functools import partial

import numpy as np
import peer_blocks
import peer_solvers
from gnuradio import blocks, gr, subspace
from figures.dictionaries import Problem
from figures.jammed import Scenario, Trial, line_steering, wanted_paths

from flowgraphs import collect, feed
from graphs import BEARINGS, scene
from harness import calls_a_second, cpu_seconds

GRID = np.linspace(-90, 90, 361)


def numpy_fixed_point(x, atoms):
    """Told the noise power, and working on the covariance, both of which speed it up."""
    covariance = x @ x.conj().T / x.shape[1]
    gamma = np.sum(atoms.conj() * (covariance @ atoms), axis=0).real / len(x) ** 2
    for _ in range(2000):
        kept = gamma > 1e-4 * gamma.max()
        active, before = atoms[:, kept], gamma[kept]
        solved = np.linalg.inv((active * before) @ active.conj().T + np.eye(len(x))) @ active
        s = np.sum(active.conj() * solved, axis=0).real
        q = np.sum(solved.conj() * (covariance @ solved), axis=0).real
        gamma = np.zeros(len(gamma))
        gamma[kept] = before * q / s
        if abs(gamma[kept] - before).sum() < 1e-4 * gamma.sum():
            break
    return gamma


def grid_peaks(gamma):
    smooth = np.convolve(gamma, [1, 2, 3, 2, 1], "same")
    peaks = np.flatnonzero((smooth > np.roll(smooth, 1)) & (smooth >= np.roll(smooth, -1)))
    return list(GRID[peaks[np.argsort(-smooth[peaks])]])


def cold(report):
    report.heading("find_sources on 100 snapshots of 3 sources, over fixed-point SBL in NumPy")
    for n in 8, 16:
        trials = [Trial(Scenario(n, 0, 3), np.random.default_rng(seed)) for seed in range(20)]
        samples = [trial.samples() for trial in trials]
        ours = partial(subspace.find_sources, array=subspace.Array.ula(n))
        theirs = partial(numpy_fixed_point, atoms=line_steering(n, GRID))
        for trial, x in zip(trials, samples):
            assert trial.errors_deg(wanted_paths(ours(x))).max() < 2
            assert trial.errors_deg(grid_peaks(theirs(x))).max() < 2
        report.ratio(f"{n} elements", partial(calls_a_second, ours, samples),
                     partial(calls_a_second, theirs, samples), 100, "calls/s")


def noise_models(x, **settings):
    n, graph = len(x), gr.top_block()
    frames, fit, noise = (subspace.frame_subspaces(n, **settings), subspace.order_fit(n),
                          subspace.noise_subspace(n))
    feed(graph, x, frames)
    graph.connect(frames, subspace.subspace_average(n, settings["frames"]), fit, (noise, 1))
    graph.connect((frames, 1), noise)
    sink = collect(graph, noise)
    graph.run()
    return sink.data()


def solver_graph(models, n, windows, sink):
    size, graph = subspace.item_size("noise_model", n), gr.top_block()
    source = peer_blocks.idle_source(np.frombuffer(bytes(models), np.complex64)[None], windows,
                                     size // 8)
    source.set_min_output_buffer(0, 128)  # as Noise Subspace does
    graph.connect(source, subspace.cono_sbl(subspace.Array.ula(n)), sink)
    return graph


def cost_of(result, covariance):
    steering = line_steering(len(covariance), [source.azimuth_deg for source in result.sources])
    powers = [10 ** (source.power_db / 10) for source in result.sources]
    sigma = (steering * powers) @ steering.conj().T + np.eye(len(covariance))
    return np.linalg.slogdet(sigma)[1] + np.trace(np.linalg.solve(sigma, covariance)).real


def warm(report):
    report.heading("The solver block on windows of 512, over a warm fixed point in Eigen that "
                   "stops within half a nat of it")
    for n in 8, 16:
        x, size = scene(n, 3, 64 * 512).astype(complex), subspace.item_size("recovery_result", n)
        models, kept = noise_models(x, frame_len=128, frames=4), blocks.vector_sink_b(size)
        solver_graph(models, n, 64, kept).run()
        results = subspace.RecoveryResult.from_items(kept.data(), n)
        assert np.allclose([sorted(wanted_paths(result)) for result in results], BEARINGS, atol=0.5)
        covariances = [window @ window.conj().T / 512 for window in np.split(x, 64, axis=1)]
        jobs = [(np.linalg.cholesky(covariance), cost_of(result, covariance) + 0.5 / 512)
                for result, covariance in zip(results, covariances)]
        atoms, gamma = np.asfortranarray(line_steering(n, GRID)), np.ones(len(GRID))

        def fixed_point(job):
            # A gamma of zero would stay zero, and could never follow a source.
            start = gamma + 2e-4 * gamma.max()
            gamma[:] = peer_solvers.fixed_point(atoms, job[0], np.eye(n), start, job[1])[0]

        def ours():
            return 20000 / cpu_seconds(solver_graph(models, n, 20000, blocks.null_sink(size)).run)

        report.ratio(f"{n} elements", ours, partial(calls_a_second, fixed_point, jobs), 10,
                     "windows/s")
        assert np.allclose(sorted(grid_peaks(gamma)[:3]), BEARINGS, atol=1)


def by_em(problem):
    atoms, noise = problem.dictionary, problem.noise_covariance
    gamma = peer_solvers.expectation_maximisation(atoms, problem.y, noise, np.ones(atoms.shape[1]))
    used = atoms[:, gamma > 0]
    weights = np.linalg.solve((used * gamma[gamma > 0]) @ used.conj().T + noise, problem.y)
    return gamma[:, None] * (atoms.conj().T @ weights)


def dictionaries(report):
    report.heading("recover_sparse under known full-rank noise at 20 dB, over EM in Eigen")
    for rows, atoms, count in (50, 100, 20), (256, 1024, 1):
        problems = [Problem(np.random.default_rng(seed), (rows, atoms), rows // 5, rows, 20)
                    for seed in range(count)]

        def ours(problem):
            return subspace.recover_sparse(problem.y, problem.dictionary,
                                           problem.noise_covariance).x

        mine, theirs = (np.mean([problem.error_db(solve(problem)) for problem in problems])
                        for solve in (ours, by_em))
        assert mine <= theirs
        report.ratio(f"{rows} x {atoms}, errors {mine:.1f} and {theirs:.1f} dB",
                     partial(calls_a_second, ours, problems),
                     partial(calls_a_second, by_em, problems), 10, "calls/s")


def elevation(report):
    report.heading("find_sources in azimuth and elevation, cold")
    for n in 5, 16, 48:
        array = subspace.Array.uca(n, 0.08 * n)
        emitters = [subspace.Emitter(30, 10, elevation_deg=40),
                    subspace.Emitter(-100, 5, elevation_deg=25)]
        x = subspace.Scene(array, emitters).generate(400)
        search = partial(subspace.find_sources, array=array, elevation=(0, 90))
        assert np.allclose([s.elevation_deg for s in search(x).sources], [40, 25], atol=2)
        report.rate(f"a circle of {n}", partial(calls_a_second, search, [x]), "calls/s")


def run(report):
    for section in cold, warm, dictionaries, elevation:
        section(report)
