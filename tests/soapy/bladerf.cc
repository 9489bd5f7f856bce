// SPDX-License-Identifier: GPL-3.0-or-later
// A SoapySDR module that accepts and refuses what SoapyBladeRF does. Both channels hear one noise,
// as through a splitter, at a phase that changes with each tuning.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>

#include <atomic>
#include <complex>
#include <random>
#include <stdexcept>
#include <thread>

namespace {

using names = std::vector<std::string>;

class blade : public SoapySDR::Device
{
public:
    size_t getNumChannels(int) const override { return 2; }
    names listAntennas(int, size_t) const override { return { "RX" }; }
    names listFrequencies(int, size_t) const override { return { "RF" }; }
    names getStreamFormats(int, size_t) const override { return { "CF32" }; }
    bool hasGainMode(int, size_t) const override { return true; }
    bool hasDCOffset(int, size_t) const override { return true; }
    bool hasIQBalance(int, size_t) const override { return true; }
    SoapySDR::Range getGainRange(int, size_t) const override { return { -15, 60 }; }
    SoapySDR::RangeList getSampleRateRange(int, size_t) const override { return { { 5e5, 6e7 } }; }
    void setSampleRate(int, size_t, double rate) override { d_rate = rate; }
    double getSampleRate(int, size_t) const override { return d_rate; }
    double getFrequency(int, size_t) const override { return d_frequency; }

    void setBandwidth(int, size_t, double bandwidth) override
    {
        if (bandwidth < 2e5)
            throw std::runtime_error("the bandwidth is under the filter's least");
    }

    void setFrequency(int, size_t, double frequency, const SoapySDR::Kwargs&) override
    {
        d_frequency = frequency;
    }

    SoapySDR::Stream* setupStream(int, const std::string&, const std::vector<size_t>&,
                                  const SoapySDR::Kwargs&) override
    {
        return reinterpret_cast<SoapySDR::Stream*>(this);
    }

    int activateStream(SoapySDR::Stream*, int, long long, size_t) override { return 0; }
    size_t getStreamMTU(SoapySDR::Stream*) const override { return 4096; }

    int readStream(SoapySDR::Stream*, void* const* to, size_t count, int&, long long&,
                   long) override
    {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        const auto turn = std::polar(1.0F, static_cast<float>(d_frequency / 1e8));
        for (size_t t = 0; t < count; ++t) {
            const std::complex<float> shared = 10.0F * noise();
            static_cast<std::complex<float>*>(to[0])[t] = shared + noise();
            static_cast<std::complex<float>*>(to[1])[t] = turn * shared + noise();
        }
        return static_cast<int>(count);
    }

private:
    std::complex<float> noise() { return { d_normal(d_random), d_normal(d_random) }; }

    std::mt19937 d_random; // NOLINT(cert-msc51-cpp): repeatable
    std::normal_distribution<float> d_normal{ 0, 0.005F };
    std::atomic<double> d_frequency = 0;
    double d_rate = 0;
};

const SoapySDR::Registry registered(
    "bladerf", [](const SoapySDR::Kwargs&) { return SoapySDR::KwargsList(1); },
    [](const SoapySDR::Kwargs&) -> SoapySDR::Device* { return new blade; }, SOAPY_SDR_ABI_VERSION);

} // namespace
