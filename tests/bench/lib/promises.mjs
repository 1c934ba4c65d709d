/** Gives `{promise, resolve, reject}`. It may be rejected while nobody awaits it. */
export function deferred() {
  const result = {};
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  ignoreFailure(result.promise);
  return result;
}

/** Whoever awaits the promise still sees its rejection. */
export function ignoreFailure(promise) {
  promise.catch(() => {});
}

export async function withTimeout(promise, ms) {
  const expiry = deferred();
  const timer = setTimeout(() => expiry.reject(new Error(`no result after ${ms / 1000} s`)), ms);
  try {
    return await Promise.race([promise, expiry.promise]);
  } finally {
    clearTimeout(timer);
  }
}
