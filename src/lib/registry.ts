/** The suppliers or the platforms of a worker, by their names in the configuration. */
export class Registry<Party> extends Map<string, Party> {
  override get(name: string): Party {
    const party = super.get(name);
    if (party === undefined) throw new Error(`${name} is not configured`);
    return party;
  }
}
