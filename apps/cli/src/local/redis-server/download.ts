/** What a package manager is asked to do. */
export interface Download {
  manager: string;
  /** Where the packages are unpacked. It does not exist yet. */
  folder: string;
  /** The program in `folder` that must run the server afterwards. */
  server: string;
  /** For the manager's own state; deleted afterwards. */
  scratch: string;
  env: NodeJS.ProcessEnv;
}
