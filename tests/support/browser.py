"""Starts Debian's Chromium in headless mode, with DNS resolution limited to localhost."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

CHROMIUM_FLAGS = [
    "headless",
    "no-sandbox",
    "disable-gpu",
    "allow-file-access-from-files",
    "mute-audio",
]


def start_chromium():
    """Returns a WebDriver that saves downloads in the working directory."""
    driver_path = shutil.which("chromedriver") or pytest.skip("chromium-driver is not installed")
    chrome_options = webdriver.ChromeOptions()
    for flag in [
        *CHROMIUM_FLAGS,
        "host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost",
        "window-size=1200,900",
    ]:
        chrome_options.add_argument(f"--{flag}")
    chrome_options.add_experimental_option("prefs", {"download.default_directory": os.getcwd()})
    return webdriver.Chrome(service=Service(driver_path), options=chrome_options)
