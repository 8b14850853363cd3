import { docx, paragraph, pptx, shape, wordTable, xlsx } from '../support/documents/office';
import { pdf, rows, text } from '../support/documents/pdf';

// A made-up company's documents, with a question for each fact. A model wrote both, so they are model-labelled.

/** A heading, what stands under it, and a question that it answers in other words. */
type Fact = [heading: string, passage: string, question: string];

const PEOPLE: Fact[] = [
  [
    'Annual leave',
    'Full-time staff have thirty days of paid leave a year, of which five may be carried into the next.',
    'How much vacation do I get?',
  ],
  [
    'Sickness',
    'An absence of more than three days needs a certificate from a physician.',
    "When must I bring a doctor's note?",
  ],
  [
    'Parents',
    'Either parent may take sixteen weeks on full salary after a birth or an adoption.',
    'We are having a baby. How long can I stay home?',
  ],
  [
    'Notice',
    'Either side may end the contract with two months of notice, given in writing.',
    'What do I have to do if I want to quit?',
  ],
  [
    'Probation',
    'The first six months are a trial period, in which one week of notice applies.',
    'How long until a new hire is permanent?',
  ],
  [
    'Remote work',
    'Staff may work away from the office on two days a week, if their manager agrees.',
    'Can I do my job from home on Fridays?',
  ],
  [
    'Overtime',
    'Hours beyond forty in a week are paid at one and a half times the usual rate.',
    'Do I earn extra for staying late?',
  ],
  [
    'Pension',
    'The company adds six percent of salary to the retirement plan of each employee.',
    'What does my employer put aside for my old age?',
  ],
  [
    'Training',
    'Each person may spend 1,500 euros a year on courses, books and conferences.',
    'Is there a budget for learning new skills?',
  ],
  [
    'Bereavement',
    'After the death of a close relative, staff have five paid days off.',
    'My father passed away. May I miss work for the funeral?',
  ],
];
const MONEY: Fact[] = [
  [
    'Meals',
    'On a business trip the allowance for food is 25 euros a day.',
    'How much may I spend on dinner when travelling?',
  ],
  [
    'Hotels',
    'A room may cost up to 140 euros a night, or 190 in a capital city.',
    'What is the limit for accommodation in Paris?',
  ],
  [
    'Mileage',
    'Journeys in a private car are repaid at 30 cents a kilometre.',
    'I drove my own vehicle to a client. What do I get back?',
  ],
  [
    'Flights',
    'Economy class is the rule, except on flights of more than eight hours.',
    'May I book a business seat on the plane to Tokyo?',
  ],
  [
    'Receipts',
    'Claims for reimbursement are due within thirty days, with the original receipts.',
    'What is the deadline for handing in expenses?',
  ],
  [
    'Gifts',
    'Presents from suppliers that are worth more than 50 euros must be declined.',
    'A vendor sent me expensive wine. Can I keep it?',
  ],
  [
    'Purchases',
    'An order above 5,000 euros needs three quotations and the signature of a director.',
    'Who approves buying costly equipment?',
  ],
  [
    'Payday',
    'Salaries reach bank accounts on the 25th, or on the working day before it.',
    'When in the month do wages arrive?',
  ],
  [
    'Invoices',
    'Customers have 45 days to settle, after which interest of eight percent is charged.',
    'What happens if a client pays late?',
  ],
  [
    'Cards',
    'A lost company credit card must be blocked by calling the bank at once.',
    'My corporate Visa was stolen. What now?',
  ],
];
const COMPUTERS: Fact[] = [
  [
    'Passwords',
    'A password has at least fourteen characters, and is never used for two services.',
    'How long must my login secret be?',
  ],
  [
    'Phishing',
    'Forward suspicious messages to the security desk, and open none of their attachments.',
    'I got an email that looks like a scam.',
  ],
  [
    'Laptops',
    'Portable computers are replaced every four years, or sooner if repair costs more.',
    'When am I due a new notebook?',
  ],
  [
    'Backups',
    'Shared drives are copied each night, and the copies are kept for ninety days.',
    'Can a file that I deleted last month be restored?',
  ],
  [
    'Networks',
    'In hotels and on trains, connect to the VPN before opening any company system.',
    'Is it safe to use public wifi?',
  ],
  [
    'Software',
    'Only programs from the approved catalogue may be installed.',
    'May I download any app that I like?',
  ],
  [
    'Printing',
    'A job is released by holding your badge to the reader of any printer.',
    'Why does no paper come out after I sent my document?',
  ],
  [
    'Breaches',
    'A leak of personal data is reported to the privacy officer within one day.',
    'I sent a customer list to the wrong person. Whom do I tell?',
  ],
];
const OFFICE: Fact[] = [
  [
    'Parking',
    'Each car needs a permit from the front desk before it uses the garage.',
    'Where can I leave my vehicle?',
  ],
  [
    'Visitors',
    'Guests sign in at reception, and are escorted at all times.',
    'Can a friend walk around the building alone?',
  ],
  [
    'Fire',
    'At the alarm, leave by the stairs and gather at the fountain.',
    'Where do we meet in an evacuation?',
  ],
  ['Animals', 'Dogs are welcome on the ground floor if they stay on a lead.', 'May I bring my puppy?'],
  [
    'Canteen',
    'Hot meals are served from noon until two, with a vegetarian dish each day.',
    'Is there lunch without meat?',
  ],
  [
    'Bicycles',
    'There are locked racks in the yard, and showers in the basement.',
    'Can I wash after cycling in?',
  ],
  [
    'First aid',
    'Bandages and a defibrillator hang beside the lift on each floor.',
    'A colleague cut her hand. Where do I find a plaster?',
  ],
  [
    'Hours',
    'The doors are unlocked from seven in the morning until eight at night.',
    'How early does the building open?',
  ],
];
const CUSTOMERS: Fact[] = [
  [
    'Refunds',
    'Money is returned to the original card within five working days of approval.',
    'How soon is a buyer reimbursed?',
  ],
  [
    'Returns',
    'Unused goods may be sent back for sixty days, and we pay the postage.',
    'A shopper changed her mind. Who covers shipping?',
  ],
  [
    'Warranty',
    'Faults in manufacture are repaired free of charge for three years.',
    'My kettle broke after eighteen months. Is it covered?',
  ],
  [
    'Delivery',
    'Parcels leave the warehouse each weekday at four, and arrive in two days.',
    'When will my package get here?',
  ],
  [
    'Abroad',
    'Outside the European Union, duties and import taxes fall to the recipient.',
    'Who pays customs on an order to Canada?',
  ],
  [
    'Complaints',
    'A grievance that is still open after a week goes to the head of service.',
    'How is an unhappy client escalated?',
  ],
  [
    'Discounts',
    'Orders of a hundred pieces or more cost twelve percent less.',
    'Is it cheaper to buy in bulk?',
  ],
  [
    'Accounts',
    'On request, a profile and its history are erased within a month.',
    'How does a user get his data deleted?',
  ],
];

const numbered = (count: number, row: (at: number) => string[]) =>
  Array.from({ length: count }, (_, at) => row(at));
const PARTS = [
  ['Part', 'Wholesale price', 'Retail price'],
  ...numbered(400, (at) => [`Gasket G${100 + at}`, `${3 + at}.10`, `${7 + at}.90`]),
];
const RATES = [
  ['Carrier', 'Route', 'Discount'],
  ...numbered(300, (at) => [['Seaway', 'Railink', 'Skyhaul'][at % 3]!, `R${500 + at}`, `${at % 20}%`]),
];
const LEDGER = [
  ['Entry', 'Debit', 'Credit'],
  ...numbered(119, (at) => [`Voucher V${800 + at}`, at % 2 ? `${at}.40` : '', at % 2 ? '' : `${at}.60`]),
];

export async function handbookFiles(): Promise<Record<string, string | Buffer>> {
  const heading = (title: string) => paragraph(title, '<w:pStyle w:val="Heading1"/>');
  return {
    'people.docx': docx(PEOPLE.map(([title, passage]) => heading(title) + paragraph(passage)).join('')),
    'money.pdf': await pdf(
      MONEY.map(
        ([title, passage], at) => text(title, 50, 780 - 60 * at, 16) + text(passage, 50, 760 - 60 * at, 10),
      ).join(''),
    ),
    'computers.html': COMPUTERS.map(([title, passage]) => `<h2>${title}</h2><p>${passage}`).join(''),
    'office.pptx': pptx(
      OFFICE.map(([title, passage]) => ({ shapes: shape(title, 'title') + shape(passage) })),
    ),
    'customers.md': CUSTOMERS.map(([title, passage]) => `## ${title}\n\n${passage}\n`).join('\n'),
    'parts.docx': docx(wordTable(PARTS)),
    'rates.xlsx': xlsx([{ name: 'Freight', rows: RATES }]),
    'ledger.pdf': await pdf(
      ...[0, 40, 80].map((from) => rows(LEDGER.slice(from, from + 40), [72, 220, 340], 800, 18)),
    ),
  };
}

/** The right passage is the one that holds `answer`. */
export const QUESTIONS = {
  prose: [PEOPLE, MONEY, COMPUTERS, OFFICE, CUSTOMERS]
    .flat()
    .map(([, answer, question]) => ({ question, answer })),
  tables: [0, 1, 2, 3].flatMap((at) => [
    { question: `What do shoppers pay for a G${137 + 97 * at}?`, answer: `Gasket G${137 + 97 * at} ` },
    {
      question: `How much is taken off when we ship on R${531 + 71 * at}?`,
      answer: `Route: R${531 + 71 * at};`,
    },
    { question: `Was V${817 + 29 * at} money in or money out?`, answer: `Voucher V${817 + 29 * at} ` },
  ]),
};
