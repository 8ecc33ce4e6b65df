const SUPPLIER = 'supplier:';

export function supplierDestination(name: string): string {
  return SUPPLIER + name;
}

export function platformDestination(name: string): string {
  return `platform:${name}`;
}

export function supplierAt(destination: string): string | undefined {
  return destination.startsWith(SUPPLIER) ? destination.slice(SUPPLIER.length) : undefined;
}
