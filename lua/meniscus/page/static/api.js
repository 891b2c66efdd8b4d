/** Requests to the server; protocol.js describes them. */
import { sentence } from "./format.js";

const PATIENCE_MS = 15000;

export class Failure extends Error {
  /**
   * @param {number} status 0 if there was no reply
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
    /** Whether the same request may succeed later, or at the server's next address. */
    this.passing = [0, 403, 503].includes(status);
  }
}

/**
 * @param {string} route
 * @param {"json" | "blob"} form
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function request(route, form, options) {
  let response, body;
  try {
    // The cast is for TypeScript 4.8, whose library lacks `timeout`.
    response = await fetch(route, { ...options, signal: /** @type {any} */ (AbortSignal).timeout(PATIENCE_MS) });
    body = await response[response.ok ? form : "json"]();
  } catch {
    throw new Failure(0, "Meniscus is not answering.");
  }
  if (!response.ok) throw new Failure(response.status, sentence(body.error));
  return body;
}

/** @param {string} route */
export const get = (route) => request(route, "json");

/**
 * @param {string} route
 * @param {object} body
 */
export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return request(route, "json", { method: "POST", headers, body: JSON.stringify(body) });
}
