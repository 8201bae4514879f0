"""Filters a noisy signal, and finds its peaks and its frequencies."""

import numpy as np

rng = np.random.default_rng(7)
time = np.linspace(0, 100, 2**19)
for pitch in 5, 9, 13, 17:
    signal = np.sin(2 * np.pi * pitch * time) + 0.5 * np.cos(2 * np.pi * 40 * time) + rng.normal(0, 0.3, len(time))
    spectrum, frequencies = np.fft.rfft(signal * np.hanning(len(signal))), np.fft.rfftfreq(len(time), time[1])
    smooth = np.convolve(np.fft.irfft(np.where(frequencies < 20, spectrum, 0)), np.ones(25) / 25, "same")
    peaks = np.flatnonzero((np.diff(np.sign(np.diff(smooth))) < 0) & (smooth[1:-1] > 0.1))
    trend = np.polyfit(time[peaks], smooth[peaks], 2)
    print(
        frequencies[np.abs(spectrum).argmax()].round(3),
        len(peaks),
        trend.round(4),
        np.interp(50, time, smooth).round(5),
    )
