// SPDX-License-Identifier: GPL-3.0-or-later
#include "angles.h"
#include "io/files.h"
#include "position_source.h"

namespace gr::subspace {

namespace {

class recorded_track final : public position_source
{
public:
    explicit recorded_track(track logged) : d_track(std::move(logged)) {}

    place at(double time_s, double duration_s) override
    {
        return d_track.at(time_s + duration_s / 2, 0);
    }

    std::optional<std::pair<double, double>> times() const override
    {
        return std::pair(d_track.points().front().time_s, d_track.points().back().time_s);
    }

private:
    const track d_track;
};

} // namespace

double place::true_bearing_deg(double azimuth_deg) const
{
    return compass_deg(heading_deg + azimuth_deg);
}

station::station(const std::string& id) : d_id(id)
{
    // The reader of KrakenSDR's app knows no quoting, and a spreadsheet would run a formula.
    if (id.empty() || id != printable(id) || id.find_first_of("=+-@") == 0 ||
        id.find_first_of(",\"") != std::string::npos)
        refuse("the station is ", quote(id), ", but must be plain ASCII without commas or quotes, ",
               "and must not start with =, +, - or @");
}

station::station(const std::string& id, double latitude_deg, double longitude_deg,
                 double heading_deg)
    : station(id)
{
    d_fixed = { require_range("latitude", latitude_deg, -90, 90),
                require_range("longitude", longitude_deg, -180, 180),
                compass_deg(require_range("heading", heading_deg, -360, 360)) };
}

station::station(const std::string& id, const std::string& gps, double heading_deg) : station(id)
{
    if (!std::isnan(heading_deg))
        d_fixed.heading_deg = compass_deg(require_range("heading", heading_deg, -360, 360));
    if (gps.rfind("gpsd://", 0) == 0)
        d_source = follow_gpsd(gps);
    else
        d_source = std::make_shared<recorded_track>(
            naming_file(gps, [&] { return parse_track(read_document(whole_file(gps))); }));
}

place station::at(double time_s, double duration_s) const
{
    if (!d_source)
        return d_fixed;
    place here = d_source->at(time_s, std::isnan(duration_s) ? 0 : duration_s);
    // One bearing for a long stretch holds only as far as the heading did.
    for (int quarter = 0; duration_s > 1 && quarter <= 4; ++quarter) {
        const double turn = turn_deg(
            here.heading_deg, d_source->at(time_s + quarter * duration_s / 4, 0).heading_deg);
        here.heading_deg += 0 * turn; // unknown if it ever was
        here.heading_error_deg = std::fmax(here.heading_error_deg, std::abs(turn) / 2);
    }
    if (!std::isnan(d_fixed.heading_deg))
        std::tie(here.heading_deg, here.heading_error_deg) = std::pair(d_fixed.heading_deg, 0.0);
    return here;
}

std::optional<std::pair<double, double>> station::track_times() const
{
    return d_source ? d_source->times() : std::nullopt;
}

} // namespace gr::subspace
