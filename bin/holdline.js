#!/usr/bin/env node
import '../dist/holdline.js';
