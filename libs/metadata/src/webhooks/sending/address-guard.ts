import ipaddr from 'ipaddr.js';
import { InvalidInput } from '#foundation';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

const isIn = (address: Address, range: [Address, number]): boolean =>
  address.kind() === range[0].kind() && address.match(range);

/** Only the plain spelling: the library would also read `10/8` as `0.0.0.10/8`. */
export function isAddressRange(text: unknown): text is string {
  return typeof text === 'string' && (ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text));
}

/** The address in a URL's host, if it holds one and not a name. */
export function literalAddress(hostname: string): string | undefined {
  const bare = hostname.replace(/^\[(.*)\]$/, '$1');
  return ipaddr.isValid(bare) ? bare : undefined;
}

/** Lets through public addresses, and those in the ranges that the operator has named. */
export class AddressGuard {
  private readonly allowed: [Address, number][];

  constructor(allowedRanges: string[] = []) {
    if (!Array.isArray(allowedRanges) || !allowedRanges.every(isAddressRange)) {
      throw new InvalidInput('webhooks.allowedRanges', 'must be a list of ranges such as 10.1.0.0/16 or fd00::/8');
    }
    this.allowed = allowedRanges.map((range) => ipaddr.parseCIDR(range));
  }

  allows(text: string | undefined): boolean {
    if (text === undefined || !ipaddr.isValid(text)) return false;
    const parsed = ipaddr.process(text);
    const address = isIn(parsed, NAT64) ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed;
    if (this.allowed.some((range) => isIn(address, range))) return true;
    return address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6));
  }
}
