import type { CallOptions } from './call-options.js';
import { BudanError } from './errors.js';

export type AnyFunction = (...args: never[]) => unknown;

/** Without the method's name, the options' functions may declare any types. */
type OptionsFor<This, Method> = [Method] extends [never]
  ? CallOptions<This, never[], never>
  : Method extends (...args: infer Args) => infer Result
    ? CallOptions<This, Args, Awaited<Result>>
    : never;

export type MethodOptions<This, Name extends keyof This> = Omit<
  OptionsFor<This, This[Name]>,
  'operation' | 'target'
> & {
  /** By default the method's name. */
  operation?: string;
  /** The object that a re-push calls the method on. No guess would do: another may have another account or tenant. */
  target: (...args: [Name] extends [never] ? never[] : Parameters<Extract<This[Name], AnyFunction>>) => This;
};

/** Fits standard decorators, and TypeScript's `experimentalDecorators`. */
export interface MethodDecoration<This> {
  <Method extends AnyFunction>(
    method: Method,
    context: { kind: 'method'; addInitializer: (initializer: (this: This) => void) => void },
  ): Method;
  (prototype: This, name: string | symbol, descriptor: PropertyDescriptor): void;
}

export function methodDecoration<This>(
  { operation, target }: { operation?: string; target?: unknown },
  wrap: (operation: string, method: AnyFunction) => AnyFunction,
): MethodDecoration<This> {
  if (!target) throw new BudanError('a recorded method needs `target`, which gives the object for a re-push');
  return ((
    method: AnyFunction,
    context: string | symbol | ClassMethodDecoratorContext,
    descriptor: PropertyDescriptor,
  ) => {
    if (typeof context === 'object') return wrap(operation ?? String(context.name), method);
    descriptor.value = wrap(operation ?? String(context), descriptor.value as AnyFunction);
    return undefined;
  }) as MethodDecoration<This>;
}
