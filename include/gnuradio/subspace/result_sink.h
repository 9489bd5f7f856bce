// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/field/station.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

enum class result_kind { decision, recovery_result, transmission };

//! docs/formats.md describes each.
enum class result_format {
    jsonl,  //!< one JSON object a line
    csv,    //!< one row per source, or per decision if it has none
    kraken, //!< the CSV of KrakenSDR's app, a line a second for each emitter; needs bearings
    sigmf   //!< a meta file with an annotation for each occupied stretch of each band
};

//! A station that stands still. With zeros alone it says nothing of where it is.
struct kraken_station {
    std::string id = "NOCALL";
    std::string array_type = "UCA";
    double latitude = 0;
    double longitude = 0;
    double heading_deg = 0;
};

//! Writes decisions or recovery results to a file, or to standard output for the path "-".
//!
//! Lines are written as they arrive, and a full disk leaves whole lines. Any error, a closed pipe
//! too, ends the flowgraph and is kept as the failure.
class result_sink : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<result_sink>;

    static sptr make(int channels, result_kind kind, const std::string& path = "-",
                     result_format format = result_format::jsonl, bool overwrite = false);

    //! Every format then says where the station is. For CSV, call it before the flowgraph starts.
    virtual void set_station(const station& from, const std::string& array_type = "UCA") = 0;
    void set_station(const kraken_station& fixed);
};

} // namespace gr::subspace
