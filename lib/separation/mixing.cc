// SPDX-License-Identifier: GPL-3.0-or-later
#include "mixing.h"

#include "waveforms/signal_subspace.h"

namespace gr::subspace {

constexpr double same_column = 0.8; //!< the least overlap of two columns of one emitter

// As much error lies inside the subspace as outside it, where it would swamp the weak dimensions:
// those shrink.
double mixing::locate(matrix_in signature, cvector& column)
{
    constexpr double safety = 30; // weak dimensions matter most to the weights
    const auto snr = d_model->snr.head(rank()).array();
    column.resize(rank());
    const double outside = split_signature(*d_model, signature, column, d_rest);
    column.array() *= snr / (snr + safety * outside / std::max(1.0, d_elements - rank()));
    make_unit(column);
    return outside;
}

// Makes column j the part of d_column beyond those before it. True if that is enough of it.
bool mixing::is_new(int j, double least_share)
{
    d_kept.col(j) = d_column;
    remove_parts(&d_kept(0, j), d_kept, j, rank());
    const bool enough = d_kept.col(j).squaredNorm() > least_share;
    make_unit(d_kept.col(j));
    d_columns.col(j) = d_kept.col(j);
    return enough;
}

void mixing::complete(int known)
{
    d_doubts.tail(rank() - known).setOnes();
    for (int j = known, dimension = rank() - 1; j < rank() && dimension >= 0; --dimension) {
        d_column = cvector::Unit(rank(), dimension);
        j += is_new(j, 0.5 / rank());
    }
    d_start = d_columns;
}

void mixing::start(const noise_model& model, bool with_waveforms)
{
    d_model = &model;
    d_elements = live_channels(model.heard);
    d_columns.resize(rank(), rank());
    d_kept.resize(rank(), rank()); // the same, made orthonormal
    d_signatures.resize(model.signal.rows(), rank());
    d_doubts.setOnes(rank());
    d_errors.setConstant(rank(), std::numeric_limits<double>::infinity());

    int j = 0;
    for (; j < model.trained_rank; ++j) {
        d_errors(j) = locate(model.trained.col(j), d_column) / std::max(1.0, d_elements - rank());
        is_new(j, 0);
        // The waveforms know where it points now, and the training only where it did on average.
        for (int k = 0; with_waveforms && k < model.heard.separated_count; ++k) {
            locate(model.heard.separated.col(k), d_column);
            if (std::norm(d_column.dot(d_columns.col(j))) > same_column) {
                is_new(j, 0);
                d_doubts(j) = model.heard.separation_doubts(k);
                d_errors(j) = std::numeric_limits<double>::infinity();
            }
        }
    }
    for (int k = 0; with_waveforms && k < model.heard.separated_count && j < rank(); ++k) {
        const auto signature = model.heard.separated.col(k);
        if (locate(signature, d_column) > 0.1 * signature.squaredNorm() || !is_new(j, 0.7))
            continue;
        // What overlap they have among themselves is the waveforms' chance correlation.
        remove_parts(d_column.data(), d_kept, model.trained_rank, rank());
        make_unit(d_columns.col(j) = d_column);
        d_doubts(j++) = model.heard.separation_doubts(k);
    }
    complete(j);
    d_start_doubts = d_doubts;
}

bool mixing::adopt(int j, matrix_in column)
{
    for (int k = 0; k < j; ++k)
        if (std::norm(d_columns.col(k).dot(column.col(0))) > 1 - same_column)
            return false;
    d_columns.col(j) = column;
    d_doubts(j) = 1;
    for (int k = 0; k < rank(); ++k)
        if (d_start_doubts(k) < 1 && std::norm(d_start.col(k).dot(column.col(0))) > same_column) {
            d_columns.col(j) = d_start.col(k);
            d_doubts(j) = std::exchange(d_start_doubts(k), 1);
        }
    return true;
}

bool mixing::finish_adopting(int adopted)
{
    for (int j = 0; j < adopted && adopted < rank(); ++j) {
        d_kept.col(j) = d_columns.col(j);
        orthonormalise(d_kept, j);
    }
    complete(adopted);
    return d_start_doubts.minCoeff() == 1;
}

const cmatrix& mixing::signatures()
{
    set_product(d_signatures, d_model->signal.leftCols(rank()), d_columns);
    return d_signatures;
}

double mixing::energy(int j) const
{
    return d_columns.col(j).cwiseAbs2().dot(d_model->snr.head(rank()));
}

// t_k^H t_j = (leak of k into j) + conj(leak of j into k) + chance correlation of the waveforms.
// The leaks should go, but the last should stay: removing it makes a source cancel itself. So each
// overlap is shared out by the variances of its three causes.
void mixing::decorrelate()
{
    constexpr int most_rounds = 6;
    const int r = rank();
    if (r < 2)
        return;
    d_leak_variance.resize(r, r);
    for (int k = 0; k < r; ++k) {
        const double strength = energy(k);
        for (int j = 0; j < r; ++j)
            d_leak_variance(k, j) = 1e-30 + 1 / (strength / d_errors(j) + 1 / doubt(j, k));
    }
    const auto leaks = d_leak_variance.array() + d_leak_variance.transpose().array();
    const double chance = 1 / d_model->heard.snapshots;
    for (int round = 0; round < most_rounds; ++round) {
        d_overlap = d_columns.adjoint().lazyProduct(d_columns);
        if (round == 0)
            d_kept = d_overlap.array() * (chance / (leaks + chance));
        d_overlap -= d_kept;
        d_overlap.diagonal().setZero();
        if (d_overlap.cwiseAbs2().maxCoeff() < 1e-3 * chance)
            return;
        d_overlap.array() *= d_leak_variance.array() / leaks;
        d_work = d_columns;
        add_product(d_columns, d_work, d_overlap, operand::plain, -1);
        for (int j = 0; j < r; ++j)
            make_unit(d_columns.col(j));
    }
}

void mixing::finish(std::vector<resolved_emitter>& emitters)
{
    const int r = rank();
    signatures();

    // The waveforms' covariance is the inverse of T^H T.
    d_overlap = d_columns.adjoint().lazyProduct(d_columns);
    d_overlap.diagonal().array() += 1e-4; // keeps two columns that are nearly one finite
    d_work.setIdentity(r, r);
    if (cholesky(d_overlap))
        whiten_rows(d_work, d_overlap);
    d_kept.resize(r, r);
    for (int j = 0; j < r; ++j) {
        const double variance = d_work.row(j).squaredNorm();
        const double mean_power = d_signatures.col(j).squaredNorm() / d_elements;
        emitters[j].power = variance * mean_power;
        emitters[j].signature = d_signatures.col(j) / std::sqrt(mean_power);
        d_kept.col(j) = d_columns.col(j).array() * (variance * d_model->snr.head(r).array()).sqrt();
    }
    make_combiners(d_kept, d_work);
    for (int j = 0; j < r; ++j) {
        resolved_emitter& emitter = emitters[j];
        emitter.weights.resize(d_signatures.rows());
        set_product(emitter.weights, d_model->filters.leftCols(r), d_kept.col(j));
        emitter.weights /= emitter.signature.dot(emitter.weights);
    }
}

void make_combiners(matrix_out signatures, matrix_out work)
{
    work = signatures.adjoint().lazyProduct(signatures);
    work.diagonal().array() = work.diagonal().array() * (1 + 1e-13) + 1;
    if (!cholesky(work))
        return;
    whiten_rows(signatures, work);
    for (Eigen::Index j = work.cols() - 1; j >= 0; --j) {
        const Eigen::Index after = work.cols() - 1 - j;
        add_product(signatures.col(j), signatures.rightCols(after), work.col(j).tail(after),
                    operand::plain, -1);
        signatures.col(j) /= work(j, j).real();
    }
}

} // namespace gr::subspace
