// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/require.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

//! \file
//! Failures of the operating system are std::system_error and name the file.

namespace gr::subspace {

namespace fs = std::filesystem;

//! The most that is read whole: metadata, calibrations, geometry.
constexpr std::uint64_t max_document_bytes = 64 << 20;

//! A file, or a member of an archive.
struct byte_range {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

//! Bytes that can be read in any order.
class byte_reader
{
public:
    virtual ~byte_reader() = default;
    virtual void read(std::uint64_t offset, void* to, std::size_t bytes) const = 0;
};

//! A regular file. Pipes and devices are refused, since they could block or never end.
class input_file final : public byte_reader
{
public:
    explicit input_file(const std::string& path);
    input_file(const input_file&) = delete;
    input_file& operator=(const input_file&) = delete;
    ~input_file() override;

    const std::string& path() const { return d_path; }
    std::uint64_t size() const { return d_size; }
    void read(std::uint64_t offset, void* to, std::size_t bytes) const override;

private:
    std::string d_path;
    int d_descriptor;
    std::uint64_t d_size = 0;
};

byte_range whole_file(const std::string& path);
std::string read_document(const byte_range& range);

//! Unbuffered output to a file, or to standard output for "-".
class output_file
{
public:
    output_file(const std::string& path, bool overwrite);
    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;
    ~output_file();

    //! If this fails, a regular file is cut back so that it does not end in half a record.
    void write(std::string_view bytes);
    void sync();

private:
    std::string d_name;
    int d_descriptor;
};

//! A file with no name in the temporary folder, which is gone with this object.
class scratch_file
{
public:
    scratch_file();
    scratch_file(const scratch_file&) = delete;
    scratch_file& operator=(const scratch_file&) = delete;
    ~scratch_file();

    //! By which this process can open it.
    std::string path() const;

    //! Throws rather than fill the disk.
    void write(std::uint64_t offset, std::string_view bytes);

private:
    int d_descriptor;
    std::uint64_t d_room;
};

//! While it lives, this process refuses to write these files.
class input_protection
{
public:
    explicit input_protection(const std::vector<std::string>& paths);
    input_protection(const input_protection&) = delete;
    input_protection& operator=(const input_protection&) = delete;
    ~input_protection();
};

//! A sink holds one while it runs, since a source may have finished before the sink writes.
class output_guard
{
public:
    output_guard();
    output_guard(const output_guard&) = delete;
    output_guard& operator=(const output_guard&) = delete;
    ~output_guard();

    //! Throws if `path` was protected at any time since this was made.
    void require_unread(const std::string& path) const;
};

//! Throws unless `path` may and can be written.
void require_writable(const std::string& path, bool overwrite);

//! Readers see the old content or the new, never a part.
void write_atomically(const std::string& path, std::string_view content);

//! Text from a file, made fit for a one-line message.
std::string printable(std::string_view content);
std::string quote(std::string_view content);

//! Runs `read`, and puts the file's name before any complaint about its content.
template <class Read>
auto naming_file(const std::string& name, Read read)
{
    try {
        return read();
    } catch (const std::invalid_argument& error) {
        refuse(name, ": ", error.what());
    }
}

} // namespace gr::subspace
