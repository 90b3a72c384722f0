#!/usr/bin/env node
// npm links a command only if its file exists at install time, which in a fresh clone the build does not.
import "../dist/main.js";
