// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/hermitian_eigen.h"
#include "receiver_model.h"
#include "window_meter.h"

namespace gr::subspace {

//! Room for looking at one window, which bands may share.
struct scene_workspace {
    typical_frames typical;
    channel_health health;
    cmatrix half;
    cmatrix whitened;
    hermitian_eigen eigen;
};

//! Keeps one band's receiver model in step with its windows. A fit costs several windows' time, but
//! the receiver does not change when an emitter does, and emitters that return bring the ghosts
//! that they had before. So the models of the last scenes are kept.
class receiver_tracker
{
public:
    receiver_tracker() : d_scenes(1) {}

    const receiver_model& model() const { return d_scenes.front().model; }

    //! Finds the model for the meter's window, which has a usable frame.
    void follow(const window_meter& meter, const fit_conditions& conditions, scene_workspace& work);

    //! The noise can change its colour, and so its false alarms, at the same covariance. If the
    //! frames show a higher `dimension` than the model has met, this fits it anew and says so.
    bool reconsider(int dimension, const window_meter& meter, const fit_conditions& conditions,
                    scene_workspace& work);

    //! The next window gets a fit of its own.
    void forget();

private:
    struct known_scene {
        receiver_model model;
        int dimension = 0; //!< the highest that its frames have typically shown
        int age = 0;       //!< in windows that it has served
        int lifetime = 0;
    };

    bool is_steady(const window_meter& meter) const;
    void remember(const window_meter& meter, const scene_workspace& work);
    bool recall(const measured_window& window, scene_workspace& work);
    void fit(const measured_window& window, const fit_conditions& conditions, scene_workspace& work,
             bool replaces);
    std::size_t history_wanted(const measured_window& window) const;
    void record(const measured_window& window);

    std::vector<known_scene> d_scenes; //!< the latest first
    bool d_just_fitted = false;
    bool d_partial = false; //!< whether the latest scene serves for only some of its emitters

    // The window in which the scene was last looked at.
    cmatrix d_inverse;
    double d_log_determinant = 0;
    double d_snapshots = 0;

    sample_matrix d_history; //!< its last `d_held` columns came just before this window
    Eigen::Index d_held = 0;
};

} // namespace gr::subspace
