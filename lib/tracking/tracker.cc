// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracker.h"

#include <algorithm>

namespace gr::subspace {

namespace {

//! A source that returns within this many windows is the same source.
constexpr int longest_absence = 256;
constexpr int fading_memory = 4; // windows; the paths' directions outlast many fades
constexpr double least_likeness = 0.5;
constexpr double least_likeness_after_absence = 0.8;

//! The log odds that a receiver keeps its phases from one emitter to the next.
constexpr double memory_nats = 3;

double share_within(const cmatrix& basis, const cvector& signature)
{
    return basis.size() > 0
               ? basis.adjoint().lazyProduct(signature).squaredNorm() / signature.squaredNorm()
               : 0;
}

cvector loudest_path(const resolved_emitter& emitter)
{
    return emitter.spread.size() > 0 ? cvector(emitter.spread.col(0)) : emitter.signature;
}

} // namespace

tracker::tracker(int ports, std::uint32_t first_id, std::uint32_t id_step)
    : d_ports(ports), d_next_id(first_id), d_id_step(id_step)
{
}

// Pairs the most alike first. A fading source keeps its direction, a moving one its signature.
void tracker::match(const std::vector<resolved_emitter*>& emitters, const manifold* array)
{
    const std::size_t tracks = d_tracks.size();
    d_likeness.clear();
    for (const resolved_emitter* emitter : emitters)
        for (const track& known : d_tracks) {
            double alike = likeness(known.signature, emitter->signature);
            // A signature is in doubt along what its weights null, so each is heard through the
            // other's. With w ~ Q^-1 v, that is their likeness once whitened by Q.
            if (known.absent == 0) {
                const double whitened = std::abs(known.weights.dot(emitter->signature) *
                                                 emitter->weights.dot(known.signature));
                alike = std::max(alike, 0.85 * std::min(whitened, 1 / whitened));
            }
            if (known.direction && emitter->has_bearing() && !known.interferer) {
                const double beams =
                    array->beams_between(*known.direction, emitter->way.direction());
                alike = std::max(alike, 0.85 * (1 - emitter->way.misfit) * (1 - beams * beams / 2));
            }
            // A fading signature wanders within the span of its paths. Should they pass for two
            // sources in a window, the stronger carries on.
            if (known.absent == 0 && (known.spread.size() > 0 || emitter->fades)) {
                const double share = std::max(share_within(known.spread, loudest_path(*emitter)),
                                              share_within(emitter->spread, known.loudest));
                const bool both_fade = emitter->fades && known.spread.size() > 0;
                const bool carries_on = known.led && emitter == emitters.front() &&
                                        (both_fade || share > least_likeness_after_absence) &&
                                        (emitters.size() == 1 || d_identities.size() == 1);
                alike = std::max(alike, carries_on ? 1 : 0.85 * std::min(share, 1.0));
            }
            const double least = known.absent > 0 ? least_likeness_after_absence : least_likeness;
            d_likeness.push_back(alike > least ? alike - 1e-3 * (known.absent > 0) : 0);
        }
    d_track_of.assign(emitters.size(), -1);
    while (!d_likeness.empty()) {
        const auto best = std::max_element(d_likeness.begin(), d_likeness.end());
        if (!(*best > 0))
            return;
        const auto at = static_cast<std::size_t>(best - d_likeness.begin());
        d_track_of[at / tracks] = static_cast<int>(at % tracks);
        for (std::size_t i = 0; i < d_likeness.size(); ++i)
            if (i / tracks == at / tracks || i % tracks == at % tracks)
                d_likeness[i] = 0;
    }
}

// Takes a free port, else that of the source longest gone, else an interferer's. Interferers
// fill the ports from the last.
void tracker::assign_port(track& wanting)
{
    const auto weakness = [&](const track& holder) {
        if (holder.absent > 0)
            return wanting.interferer && !holder.interferer ? 0 : 1 + holder.absent;
        return holder.interferer && !wanting.interferer ? 1 : 0;
    };
    track* weakest = nullptr;
    for (int i = 0; i < d_ports; ++i) {
        const int port = wanting.interferer ? d_ports - 1 - i : i;
        const auto holder = std::find_if(d_tracks.begin(), d_tracks.end(),
                                         [&](const track& t) { return t.known_as.port == port; });
        if (holder == d_tracks.end()) {
            wanting.known_as.port = port;
            return;
        }
        if (weakness(*holder) > (weakest ? weakness(*weakest) : 0))
            weakest = &*holder;
    }
    if (weakest)
        std::swap(weakest->known_as.port, wanting.known_as.port);
}

const std::vector<tracker::identity>&
tracker::update(const std::vector<resolved_emitter*>& emitters, const manifold* array)
{
    const bool crowded =
        !d_tracks.empty() &&
        d_tracks.size() > 4 * static_cast<std::size_t>(d_tracks[0].signature.size());
    const int patience = crowded ? 1 : longest_absence;
    d_tracks.erase(std::remove_if(d_tracks.begin(), d_tracks.end(),
                                  [&](const track& known) { return known.absent > patience; }),
                   d_tracks.end());
    match(emitters, array);
    for (track& known : d_tracks)
        ++known.absent;

    for (std::size_t j = 0; j < emitters.size(); ++j) {
        resolved_emitter& emitter = *emitters[j];
        if (d_track_of[j] < 0) {
            d_track_of[j] = static_cast<int>(d_tracks.size());
            d_tracks.push_back({ cvector::Ones(emitter.signature.size()), { d_next_id, -1 } });
            if (emitter.has_bearing())
                array->response().steer(emitter.way.direction(), d_tracks.back().signature.data());
            d_next_id += d_id_step;
        }
        track& known = d_tracks[d_track_of[j]];
        const cdouble overlap =
            (known.weights.size() > 0 ? emitter.weights : emitter.signature).dot(known.signature);
        const cdouble turn = std::norm(overlap) > 0 ? overlap / std::sqrt(std::norm(overlap)) : 1;
        emitter.signature *= turn;
        emitter.weights *= turn;
        emitter.interferer = known.interferer =
            emitter.interferer || (known.interferer && emitter.way.is_diffuse());
        known.signature = emitter.signature;
        known.weights = emitter.weights;
        known.loudest = loudest_path(emitter);
        known.steady = emitter.fades ? 0 : std::min(known.steady + 1, fading_memory);
        if (emitter.fades || known.steady == fading_memory)
            known.spread = emitter.fades ? emitter.spread : cmatrix();
        known.calibration = emitter.calibration;
        if (emitter.has_bearing())
            known.direction = emitter.way.direction();
        known.absent = 0;
        known.led = j == 0;
    }

    for (const bool interferers : { false, true })
        for (const int index : d_track_of)
            if (d_tracks[index].known_as.port < 0 && d_tracks[index].interferer == interferers)
                assign_port(d_tracks[index]);
    d_identities.clear();
    for (const int index : d_track_of)
        d_identities.push_back(d_tracks[index].known_as);
    return d_identities;
}

double tracker::calibration_nats() const
{
    calibration_evidence present;
    calibration_evidence gone;
    for (const track& known : d_tracks)
        (known.absent == 0 ? present : gone) += known.calibration;
    return present.nats() + std::clamp(gone.nats(), -memory_nats, memory_nats);
}

} // namespace gr::subspace
