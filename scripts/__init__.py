"""Upkeep: fitted constants, prices, par, the teaching guide, the recording, and a trial of the advice."""
