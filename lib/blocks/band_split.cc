// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "queued_block.h"
#include <gnuradio/subspace/band_split.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {
namespace {

class band_split_impl : public band_split, public queued_block
{
public:
    band_split_impl(int size, int outputs)
        : gr::block("band_split", gr::io_signature::make(1, 1, size),
                    gr::io_signature::make(outputs, outputs, size)),
          d_size(size), d_outputs(outputs)
    {
    }

private:
    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const auto* item = static_cast<const char*>(in[0]);
        for (int k = 0; k < available[0]; ++k, item += d_size) {
            extent span;
            std::memcpy(&span, item + sizeof(item_header), sizeof span);
            std::memcpy(append(span.band % d_outputs), item, d_size);
        }
        consume(0, available[0]);
    }

    std::size_t d_size;
    int d_outputs;
};

} // namespace

band_split::sptr band_split::make(int item_size, int outputs)
{
    return gnuradio::make_block_sptr<band_split_impl>(
        require_range("item_size", item_size, sizeof(item_header) + sizeof(extent), 1 << 24),
        require_range("outputs", outputs, 1, max_bands));
}

} // namespace gr::subspace
