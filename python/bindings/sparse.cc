// SPDX-License-Identifier: GPL-3.0-or-later
#include "pickling.h"
#include "recovery.h"

namespace gr::subspace::python {

namespace {

using complex_array = py::array_t<cdouble, py::array::f_style | py::array::forcecast>;

bool holds_complex(const py::handle& array)
{
    return py::module::import("numpy").attr("iscomplexobj")(array).cast<bool>();
}

//! A result in the shape and the number type of the call that made it.
struct sparse_answer {
    sparse_result found;
    bool real = false;
    bool one_vector = false;

    py::array typed(const cmatrix& matrix) const
    {
        return real ? py::cast(rmatrix(matrix.real())) : py::cast(matrix);
    }
    py::array shaped(const py::array& columns) const
    {
        return one_vector ? py::array(columns.attr("ravel")()) : columns;
    }
};

} // namespace

cmatrix matrix_of(const py::object& array, const char* name)
{
    const auto converted = complex_array::ensure(array);
    if (!converted || converted.ndim() < 1 || converted.ndim() > 2)
        throw py::value_error(std::string(name) + " must be a vector or a matrix of numbers");
    return cmatrix::Map(converted.data(), converted.shape(0),
                        converted.ndim() == 2 ? converted.shape(1) : 1);
}

sparse_settings sparse_settings_of(Eigen::Index rows, const py::object& noise,
                                   const py::object& training, const std::string& support,
                                   const std::string& rank_rule)
{
    sparse_settings settings;
    settings.support = support_kind_named(support);
    settings.rank_rule.rule = order_rule_named(rank_rule);
    if (!training.is_none())
        settings.training = matrix_of(training, "training");
    if (py::isinstance<py::str>(noise)) {
        settings.noise = noise_kind_named(noise.cast<std::string>());
    } else if (!noise.is_none() && rows <= max_dictionary_rows) {
        cmatrix given = matrix_of(py::module::import("numpy").attr("atleast_1d")(noise), "noise");
        if (given.size() == 1)
            given = cvector::Constant(rows, given(0));
        const bool variances = given.cols() == 1 && given.rows() == rows;
        settings.noise_covariance = variances ? cmatrix(given.asDiagonal()) : given;
    }
    return settings;
}

void bind_sparse(py::module& module)
{
    using self = const sparse_answer&;
    py::class_<sparse_answer>(module, "SparseResult", "What `recover_sparse` found.")
        .def_property_readonly(
            "x", [](self a) { return a.shaped(a.typed(a.found.x)); },
            "[atoms, snapshots]: the posterior mean.")
        .def_property_readonly(
            "variance", [](self a) { return a.shaped(py::cast(a.found.variance)); },
            "[atoms, snapshots]: the posterior variance.")
        .def_property_readonly(
            "gamma", [](self a) { return a.found.gamma; }, "[atoms]: 0 outside the support.")
        .def_property_readonly(
            "noise_covariance", [](self a) { return a.typed(a.found.noise_covariance); },
            "As given or estimated.")
        .def_property_readonly(
            "noise_rank", [](self a) { return a.found.noise_rank; },
            "Of trained or low-rank noise, above its floor.")
        .def_property_readonly(
            "crb", [](self a) { return a.found.crb; },
            "The Cramer-Rao bound on a snapshot's squared error, for the support found.")
        .def_property_readonly(
            "shared_support", [](self a) { return a.found.shared_support; },
            "Whether all snapshots use the same atoms.")
        .def_property_readonly(
            "converged", [](self a) { return a.found.converged; },
            "False if the solver ran out of rounds.");
    pickle_members<sparse_answer>([](sparse_answer& a) {
        auto& [x, variance, gamma, noise, noise_rank, crb, shared, converged] = a.found;
        return std::tie(x, variance, gamma, noise, noise_rank, crb, shared, converged, a.real,
                        a.one_vector);
    });

    module.def(
        "recover_sparse",
        [](const py::object& y, const py::object& dictionary, const py::object& noise,
           const py::object& training, const std::string& support, const std::string& rank_rule) {
            const cmatrix atoms = matrix_of(dictionary, "dictionary");
            const cmatrix snapshots = matrix_of(y, "y");
            const sparse_settings settings =
                sparse_settings_of(atoms.rows(), noise, training, support, rank_rule);
            sparse_answer answer;
            answer.real = !(holds_complex(y) || holds_complex(dictionary) || holds_complex(noise) ||
                            holds_complex(training));
            answer.one_vector = py::array::ensure(y).ndim() == 1;
            const long_call interruptible;
            answer.found = sparse_recovery(atoms, settings).solve(snapshots);
            return answer;
        },
        "y"_a, "dictionary"_a, "noise"_a = py::none(), "training"_a = py::none(),
        "support"_a = "auto", "rank_rule"_a = "mdl",
        "The sparse x for which y = dictionary @ x + noise; y is [rows, snapshots].\n\n"
        "`noise` is a covariance of any rank, the rows' variances, one variance, or 'white' (the "
        "default), 'diagonal' or 'low_rank' to estimate it. `training` holds [rows, samples] of "
        "noise alone instead. `support` is 'shared', 'per_snapshot' or 'auto'. `rank_rule` is one "
        "of `estimate_order`'s.");
}

} // namespace gr::subspace::python
