interface Welcome {
  url: string;
  /** The path of local.json. */
  file: string;
  /** Undefined when the key was given: Holdline never shows a credential that it did not make. */
  generatedKey: string | undefined;
}

export function welcome({ url, file, generatedKey }: Welcome): string {
  const key = generatedKey ?? `$(node -p 'require(process.argv[1]).apiKey' ${shellQuoted(file)})`;
  // The service's own health check is a target that answers with no internet.
  const task = JSON.stringify({ targetUrl: `${url}/healthz`, method: 'GET' });
  return `
Holdline is running. Ctrl-C stops it.

  API        ${url}/v1/tasks
  Dashboard  ${url}/dashboard (sign in with the API key)
  API key    ${generatedKey ?? 'as given in HOLDLINE_API_KEY'}

The key and the signing secret are in ${file}

Run a first task:

  curl '${url}/v1/tasks?wait=10' -H "Authorization: Bearer ${key}" -d '${task}'
`;
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
