// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "queued_block.h"

#include <gnuradio/subspace/cono_sbl.h>

namespace gr::subspace {
namespace {

int vector_bytes(Eigen::Index length, bool real)
{
    return static_cast<int>(length * (real ? sizeof(float) : sizeof(sample)));
}

class cono_sbl_dictionary_impl : public cono_sbl, public queued_block
{
public:
    cono_sbl_dictionary_impl(const cmatrix& dictionary, const sparse_settings& settings,
                             int snapshots, bool real)
        : gr::block("cono_sbl", gr::io_signature::make(1, 1, vector_bytes(dictionary.rows(), real)),
                    gr::io_signature::makev(1, 2,
                                            { vector_bytes(dictionary.cols(), real),
                                              vector_bytes(dictionary.cols(), true) })),
          d_recovery(dictionary, settings), d_batch(dictionary.rows(), snapshots), d_real(real)
    {
    }

    void set_region(const search_region& /*region*/) override
    {
        refuse("this cono_sbl works on a dictionary, so it has no sector or elevation");
    }
    search_region region() const override { return {}; }
    std::uint64_t skipped_windows() const override { return 0; }

private:
    void begin_run() override { d_filled = 0; }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const Eigen::Index rows = d_batch.rows();
        const auto count = std::min<Eigen::Index>(available[0], d_batch.cols() - d_filled);
        auto room = d_batch.middleCols(d_filled, count);
        if (d_real)
            room =
                Eigen::MatrixXf::Map(static_cast<const float*>(in[0]), rows, count).cast<cdouble>();
        else
            room = Eigen::MatrixXcf::Map(static_cast<const sample*>(in[0]), rows, count)
                       .cast<cdouble>();

        std::vector<gr::tag_t> passing;
        get_tags_in_range(passing, 0, nitems_read(0), nitems_read(0) + count);
        for (const gr::tag_t& tag : passing)
            add_item_tag(0, tag);
        consume(0, static_cast<int>(count));
        d_filled += count;
        if (d_filled == d_batch.cols())
            flush();
    }

    void flush() override
    {
        if (d_filled == 0)
            return;
        cmatrix y = d_batch.leftCols(std::exchange(d_filled, 0));
        for (auto snapshot : y.colwise())
            if (!snapshot.allFinite())
                snapshot.setZero();
        const sparse_result found = d_recovery.solve(y);
        const Eigen::Index atoms = found.x.rows();
        if (d_real)
            Eigen::MatrixXf::Map(static_cast<float*>(append(0, y.cols())), atoms, y.cols()) =
                found.x.real().cast<float>();
        else
            Eigen::MatrixXcf::Map(static_cast<sample*>(append(0, y.cols())), atoms, y.cols()) =
                found.x.cast<sample>();
        Eigen::MatrixXf::Map(static_cast<float*>(append(1, y.cols())), atoms, y.cols()) =
            found.variance.cast<float>();
    }

    sparse_recovery d_recovery;
    cmatrix d_batch;
    Eigen::Index d_filled = 0;
    bool d_real;
};

} // namespace

cono_sbl::sptr cono_sbl::make(const cmatrix& dictionary, const sparse_settings& settings,
                              int snapshots, bool real)
{
    const auto longest = std::max<Eigen::Index>({ dictionary.rows(), dictionary.cols(), 1 });
    require_range("snapshots", snapshots, 1,
                  std::floor(max_coefficients / static_cast<double>(longest)));
    if (dictionary.size() == 0)
        refuse("the dictionary is empty, but must have a row and an atom");
    if (real && !dictionary.imag().isZero(0))
        refuse("the dictionary is complex, but must be real for real streams");
    return gnuradio::make_block_sptr<cono_sbl_dictionary_impl>(dictionary, settings, snapshots,
                                                               real);
}

} // namespace gr::subspace
