// SPDX-License-Identifier: GPL-3.0-or-later
#include "files.h"

#include <gnuradio/subspace/io/timestamp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <iomanip>

namespace gr::subspace {

namespace {
constexpr double last_second = 253402300798; // of the year 9999
}

timestamp timestamp::after(double interval_s) const
{
    const double sum = fraction + interval_s;
    if (!std::isfinite(sum))
        return { seconds, 0 };
    const double whole = std::floor(sum);
    return { static_cast<std::uint64_t>(
                 std::clamp(static_cast<double>(seconds) + whole, 0.0, last_second)),
             sum - whole };
}

double timestamp::since(const timestamp& earlier) const
{
    return static_cast<double>(seconds) - static_cast<double>(earlier.seconds) +
           (fraction - earlier.fraction);
}

timestamp timestamp::now()
{
    const std::chrono::duration<double> elapsed =
        std::chrono::system_clock::now().time_since_epoch();
    return timestamp().after(elapsed.count());
}

timestamp timestamp::parse(const std::string& datetime, double* resolution_s)
{
    std::tm calendar = {};
    const char* next = ::strptime(datetime.c_str(), "%Y-%m-%d", &calendar);
    if (next)
        next = ::strptime(next + (*next == 'T' || *next == 't'), " %H:%M:%S", &calendar);
    timestamp time;
    double digit_s = 1;
    if (next && *next == '.')
        for (++next; *next >= '0' && *next <= '9'; ++next)
            time.fraction += (*next - '0') * (digit_s /= 10);
    std::tm zone = {};
    if (next && *next)
        next = ::strptime(next, "%z", &zone);
    const std::time_t seconds = ::timegm(&calendar) - zone.tm_gmtoff;
    if (!next || *next || seconds < 0)
        refuse("the time ", quote(datetime), " is not of the form 2026-07-16T09:14:22.5Z");
    time.seconds = seconds;
    if (resolution_s)
        *resolution_s = digit_s;
    return time;
}

std::string timestamp::datetime() const
{
    const timestamp rounded = after(0.5e-9);
    const auto whole = static_cast<std::time_t>(rounded.seconds);
    std::tm calendar = {};
    ::gmtime_r(&whole, &calendar);
    return text(std::put_time(&calendar, "%Y-%m-%dT%H:%M:%S."), std::setfill('0'), std::setw(9),
                std::min(static_cast<long>(rounded.fraction * 1e9), 999'999'999L), 'Z');
}

} // namespace gr::subspace
