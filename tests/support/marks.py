"""Defines markers for tests that need codec elements which some GStreamer distributions omit."""

import pytest

requires_av1_decoder = pytest.mark.requires_element("av1dec")
requires_av1_codec = pytest.mark.requires_element("av1dec", "av1enc")
requires_hevc_encoder = pytest.mark.requires_element("x265enc")
