// SPDX-License-Identifier: GPL-3.0-or-later
#include "witness_list.h"

#include <algorithm>

namespace gr::subspace::tiles {
namespace {

constexpr std::size_t most_witnesses = 24;
constexpr double same_direction = 0.9; // squared cosine
constexpr double good_error = 0.02;

} // namespace

bool witness_list::add(witness heard)
{
    const auto twin = std::find_if(d_witnesses.begin(), d_witnesses.end(), [&](const witness& old) {
        return std::norm(old.signature.dot(heard.signature)) > same_direction;
    });
    const bool known = twin != d_witnesses.end() && twin->error <= good_error;
    const bool good = heard.error <= good_error;
    if (known && !good)
        return false;
    if (twin != d_witnesses.end())
        d_witnesses.erase(twin);
    else if (d_witnesses.size() == most_witnesses)
        d_witnesses.pop_front();
    d_witnesses.push_back(std::move(heard));
    return good && !known;
}

void witness_list::forget_evidence()
{
    for (witness& each : d_witnesses)
        each.evidence = {};
}

calibration_evidence witness_list::evidence() const
{
    calibration_evidence all;
    for (const witness& each : d_witnesses)
        if (each.evidence.heard)
            all += each.evidence;
    return all;
}

calibration witness_list::calibrate(const antenna_array& array, double frequency_hz) const
{
    cmatrix signatures(array.size(), d_witnesses.size());
    rvector carriers(d_witnesses.size());
    Eigen::Index count = 0;
    for (const witness& each : d_witnesses)
        if (each.error <= good_error) {
            signatures.col(count) = each.signature;
            carriers[count++] = each.frequency_hz;
        }
    return calibrate_from_air(signatures.leftCols(count), carriers.head(count), array,
                              frequency_hz);
}

} // namespace gr::subspace::tiles
