// SPDX-License-Identifier: GPL-3.0-or-later
#include "worker_pool.h"

#include <chrono>
#include <utility>

namespace gr::subspace {
namespace {

// Waking a sleeping thread takes as long as a task, so a thread looks for a while before it sleeps.
template <class Condition>
void wait_for(Condition condition, std::condition_variable& signal,
              std::unique_lock<std::mutex>& lock)
{
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!condition() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
    lock.lock();
    signal.wait(lock, condition);
}

} // namespace

worker_pool::worker_pool(int workers)
{
    for (int worker = 1; worker < workers; ++worker)
        d_threads.emplace_back([this, worker] { serve(worker); });
}

worker_pool::~worker_pool()
{
    {
        const std::lock_guard lock(d_mutex);
        d_closing = true;
        ++d_rounds;
    }
    d_posted.notify_all();
    for (std::thread& thread : d_threads)
        thread.join();
}

void worker_pool::share(int count, const void* task, trampoline call)
{
    std::unique_lock lock(d_mutex);
    d_task = task;
    d_call = call;
    d_next = 0;
    d_unfinished = d_count = count;
    ++d_rounds;
    d_posted.notify_all();
    take_tasks(0, lock);
    wait_for([this] { return d_unfinished == 0; }, d_finished, lock);
    if (d_error)
        std::rethrow_exception(std::exchange(d_error, nullptr));
}

void worker_pool::serve(int worker)
{
    std::unique_lock lock(d_mutex);
    while (!d_closing) {
        const unsigned round = d_rounds;
        take_tasks(worker, lock);
        wait_for([&] { return d_rounds != round; }, d_posted, lock);
    }
}

void worker_pool::take_tasks(int worker, std::unique_lock<std::mutex>& lock)
{
    while (d_next < d_count) {
        const int index = d_next++;
        lock.unlock();
        try {
            d_call(d_task, index, worker);
            lock.lock();
        } catch (...) {
            lock.lock();
            d_error = std::current_exception();
            d_unfinished -= d_count - std::exchange(d_next, d_count); // the rest is not begun
        }
        if (--d_unfinished == 0)
            d_finished.notify_one();
    }
}

} // namespace gr::subspace
