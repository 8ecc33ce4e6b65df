/** Most suspects finish without ever being cleared, so the oldest are forgotten. */
const MAX_SUSPECTS = 10_000;

/**
 * A thread that dies takes all its tasks with it, and any of them may be at fault. Each subject's next task runs
 * alone, and so does what it was doing then, until that has gone well. The culprit then harms only itself.
 */
export class CrashQuarantine {
  private readonly suspects = new Map<string, { activities: Set<string>; hasJustCrashed: boolean }>();

  mustRunAlone(subjectId: string, activity: string): boolean {
    const suspect = this.suspects.get(subjectId);
    return suspect !== undefined && (suspect.hasJustCrashed || suspect.activities.has(activity));
  }

  noteCrash(subjectId: string, activity: string): void {
    const activities = new Set(this.suspects.get(subjectId)?.activities).add(activity);
    this.suspects.set(subjectId, { activities, hasJustCrashed: true });
    const [oldest = ''] = this.suspects.keys();
    if (this.suspects.size > MAX_SUSPECTS) this.suspects.delete(oldest);
  }

  noteHarmless(subjectId: string, activity: string): void {
    const suspect = this.suspects.get(subjectId);
    if (!suspect) return;
    suspect.hasJustCrashed = false;
    suspect.activities.delete(activity);
    if (suspect.activities.size === 0) this.suspects.delete(subjectId);
  }
}
