// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace gr::subspace {

//! Threads that share the passes of a loop. The caller is worker 0.
class worker_pool
{
public:
    explicit worker_pool(int workers);
    worker_pool(const worker_pool&) = delete;
    worker_pool& operator=(const worker_pool&) = delete;
    ~worker_pool();

    int size() const { return static_cast<int>(d_threads.size()) + 1; }

    //! Calls `task(index, worker)` for each index under `count`, and waits for them all.
    template <class Task>
    void for_each(int count, const Task& task)
    {
        if (d_threads.empty() || count < 2) {
            for (int index = 0; index < count; ++index)
                task(index, 0);
            return;
        }
        share(count, &task, [](const void* erased, int index, int worker) {
            (*static_cast<const Task*>(erased))(index, worker);
        });
    }

private:
    using trampoline = void (*)(const void* task, int index, int worker);

    void share(int count, const void* task, trampoline call);
    void serve(int worker);
    void take_tasks(int worker, std::unique_lock<std::mutex>& lock);

    std::mutex d_mutex;
    std::condition_variable d_posted;
    std::condition_variable d_finished;
    const void* d_task = nullptr;
    trampoline d_call = nullptr;
    int d_count = 0;
    int d_next = 0;
    std::atomic<int> d_unfinished = 0;
    std::atomic<unsigned> d_rounds = 0;
    bool d_closing = false;
    std::exception_ptr d_error;
    std::vector<std::thread> d_threads;
};

} // namespace gr::subspace
