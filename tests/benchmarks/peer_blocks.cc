// SPDX-License-Identifier: GPL-3.0-or-later
// The job as gr-doa does it, and a source that costs next to nothing.

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/subspace/types.h>
#include <gnuradio/sync_decimator.h>

#include <cblas.h>
#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void cheev_(const char* job, const char* triangle, const int* n, void* matrix,
                       const int* stride, float* values, void* work, const int* work_size,
                       float* real_work, int* info);

namespace gr::subspace {
namespace {

const sample one = 1;
const sample zero = 0;
constexpr int padded_angles = 512; // GNU Radio warns of items that do not divide a page

//! Fills its circular buffers once, and from then on only says that they hold new samples.
class idle_source : public gr::sync_block
{
public:
    //! Each row is a stream, and `width` of its samples make an item.
    idle_source(const sample_matrix& samples, std::uint64_t total, int width)
        : gr::sync_block(
              "idle_source", gr::io_signature::make(0, 0, 0),
              gr::io_signature::make(samples.rows(), samples.rows(), width * sizeof(sample))),
          d_samples(samples), d_total(total), d_width(width)
    {
    }

    int work(int room, gr_vector_const_void_star& /*in*/, gr_vector_void_star& out) override
    {
        const std::uint64_t written = nitems_written(0);
        if (written == d_total)
            return WORK_DONE;
        const auto count = std::min<std::uint64_t>(room, d_total - written);
        if (written < detail()->output(0)->bufsize())
            for (Eigen::Index i = 0; i < d_samples.rows(); ++i)
                for (std::uint64_t t = 0; t < count * d_width; ++t)
                    static_cast<sample*>(out[i])[t] = d_samples(
                        i, static_cast<Eigen::Index>((written * d_width + t) % d_samples.cols()));
        return static_cast<int>(count);
    }

private:
    sample_matrix d_samples;
    std::uint64_t d_total;
    std::uint64_t d_width;
};

class blas_covariance : public gr::sync_decimator
{
public:
    blas_covariance(int n, int length)
        : gr::sync_decimator("blas_covariance", gr::io_signature::make(n, n, sizeof(sample)),
                             gr::io_signature::make(1, 1, static_cast<int>(sizeof(sample)) * n * n),
                             length),
          d_frame(n, length)
    {
    }

    int work(int count, gr_vector_const_void_star& in, gr_vector_void_star& out) override
    {
        const auto n = static_cast<int>(d_frame.rows());
        const auto length = static_cast<int>(d_frame.cols());
        const sample scale = 1.0F / static_cast<float>(length);
        for (std::ptrdiff_t k = 0; k < count; ++k) {
            for (int i = 0; i < n; ++i)
                std::copy_n(static_cast<const sample*>(in[i]) + k * length, length, &d_frame(i, 0));
            cblas_cgemm(CblasRowMajor, CblasNoTrans, CblasConjTrans, n, n, length, &scale,
                        d_frame.data(), length, d_frame.data(), length, &zero,
                        static_cast<sample*>(out[0]) + k * n * n, n);
        }
        return count;
    }

private:
    sample_matrix d_frame;
};

//! One eigendecomposition, and a quadratic form in the noise projector for each steering vector.
class music : public gr::sync_block
{
public:
    //! `steering` is [angles, n].
    music(const sample_matrix& steering, int sources)
        : gr::sync_block(
              "music",
              gr::io_signature::make(1, 1, sizeof(sample) * steering.cols() * steering.cols()),
              gr::io_signature::make(1, 1, sizeof(float) * padded_angles)),
          d_steering(steering), d_sources(sources)
    {
    }

    int work(int count, gr_vector_const_void_star& in, gr_vector_void_star& out) override
    {
        const auto n = static_cast<int>(d_steering.cols());
        const int work_size = 64 * n;
        Eigen::MatrixXcf vectors(n, n);
        Eigen::MatrixXcf projector(n, n);
        Eigen::VectorXcf work(work_size);
        Eigen::VectorXf values(4 * n);
        for (std::ptrdiff_t k = 0; k < count; ++k) {
            float* spectrum = static_cast<float*>(out[0]) + k * padded_angles;
            vectors = Eigen::Map<const sample_matrix>(static_cast<const sample*>(in[0]) + k * n * n,
                                                      n, n);
            int info = 0;
            cheev_("V", "L", &n, vectors.data(), &n, values.data(), work.data(), &work_size,
                   values.data() + n, &info);
            cblas_cgemm(CblasColMajor, CblasNoTrans, CblasConjTrans, n, n, n - d_sources, &one,
                        vectors.data(), n, vectors.data(), n, &zero, projector.data(), n);
            for (Eigen::Index angle = 0; angle < d_steering.rows(); ++angle) {
                const sample* a = &d_steering(angle, 0);
                cblas_cgemv(CblasColMajor, CblasNoTrans, n, n, &one, projector.data(), n, a, 1,
                            &zero, work.data(), 1);
                sample form;
                cblas_cdotc_sub(n, a, 1, work.data(), 1, &form);
                *spectrum++ = -10 * std::log10(std::abs(form.real()));
            }
        }
        return count;
    }

private:
    sample_matrix d_steering;
    int d_sources;
};

template <class Block, class... Arguments>
void bind_peer(pybind11::module& module, const char* name)
{
    pybind11::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>(
        module, name, pybind11::multiple_inheritance())
        .def(pybind11::init(
            [](Arguments... arguments) { return gnuradio::make_block_sptr<Block>(arguments...); }));
}

} // namespace

PYBIND11_MODULE(peer_blocks, module)
{
    pybind11::module::import("gnuradio.gr");
    bind_peer<idle_source, const sample_matrix&, std::uint64_t, int>(module, "idle_source");
    bind_peer<blas_covariance, int, int>(module, "blas_covariance");
    bind_peer<music, const sample_matrix&, int>(module, "music");
}

} // namespace gr::subspace
