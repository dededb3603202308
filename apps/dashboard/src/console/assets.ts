import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { memoize } from '@holdline/core';
import express, { type RequestHandler } from 'express';
import { pathTo } from '../paths.ts';

/** The build makes it from apps/dashboard/browser, beside the bundle. */
const FOLDER = new URL('./assets/', import.meta.url);

/** They hold no data, and the sign-in page needs them, so they take no key. */
export const serveAssets: RequestHandler = express.static(fileURLToPath(FOLDER), {
  immutable: true,
  maxAge: '1y',
  index: false,
});

/** It changes with the file's content, so a browser can keep the file. */
export const assetPath = memoize((name: string) =>
  pathTo(`assets/${name}`, { v: hash('sha1', readFileSync(new URL(name, FOLDER))).slice(0, 12) }),
);
