// Preloaded into the CLI, so that it asks its questions on a pipe.
Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
