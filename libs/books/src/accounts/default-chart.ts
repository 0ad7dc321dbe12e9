export const ACCOUNT_TYPES = ['asset', 'liability', 'equity', 'revenue', 'expense'] as const;
export type AccountType = (typeof ACCOUNT_TYPES)[number];

/** By role. A workspace may give these accounts other codes and names, and the roles stay with them. */
export const DEFAULT_CHART = {
  cash: { code: '1000', name: 'Cash', type: 'asset' },
  receivable: { code: '1100', name: 'Accounts receivable', type: 'asset' },
  prepaid: { code: '1200', name: 'Prepaid expenses', type: 'asset' },
  fixedAssets: { code: '1500', name: 'Fixed assets', type: 'asset' },
  accumulatedDepreciation: { code: '1590', name: 'Accumulated depreciation', type: 'asset' },
  payable: { code: '2000', name: 'Accounts payable', type: 'liability' },
  accrued: { code: '2100', name: 'Accrued liabilities', type: 'liability' },
  tax: { code: '2200', name: 'Tax payable', type: 'liability' },
  deferredRevenue: { code: '2300', name: 'Deferred revenue', type: 'liability' },
  customerCredit: { code: '2400', name: 'Customer credit', type: 'liability' },
  equity: { code: '3000', name: 'Equity', type: 'equity' },
  revenue: { code: '4000', name: 'Revenue', type: 'revenue' },
  expense: { code: '5000', name: 'Expenses', type: 'expense' },
  depreciation: { code: '5100', name: 'Depreciation', type: 'expense' },
} as const satisfies Record<string, { code: string; name: string; type: AccountType }>;

export type AccountRole = keyof typeof DEFAULT_CHART;
