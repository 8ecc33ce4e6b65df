import type { Config } from '../../adapters/settings/schema.js';
import { billSettings, type BillSettings } from '../../adapters/statements/bill-settings.js';
import { statementSettings, type StatementSettings } from '../../adapters/statements/settings.js';
import type { Party } from '../../domain/statements/statement.js';

// A party that was dropped from the configuration may still send a last statement.

export function statementSettingsOf({ suppliers }: Config, name: string): StatementSettings {
  return suppliers.get(name)?.statement ?? statementSettings.parse({});
}

export function billSettingsOf({ platforms }: Config, name: string): BillSettings {
  return platforms.get(name)?.statement ?? billSettings.parse({});
}

export function holdDaysOf(config: Config, { side, name }: Party): number {
  return (side === 'supplier' ? statementSettingsOf : billSettingsOf)(config, name).holdDays;
}
