// Files that tests add to the usual ones.

/** Two classes with a method of one name, and callers that are sure, indirect and only possible. */
export const SAVING = {
  "store/models.py": `class Base:
    def save(self):
        pass

class Cart(Base):
    def save(self):
        return 1

class Order:
    def save(self):
        return 2

    def archive(self):
        return 3
`,
  "store/use.py": `from store.models import Base, Cart, Order as Bill

def both(cart: Cart, order: Bill):
    """Saves \`both\` of them."""
    save = "é😀"; return cart.save(), order.save(), save

def any_base(base: Base):
    print("first")
    base.save()
    base.save()

def unknown(thing):
    return thing.archive()

def passes_on(items):
    return map(unknown, items)

def either(one: Cart | Bill):
    return one.save()

class Till(Base):
    def close(self):
        return both(Cart(), Bill())
`,
  "tests/test_use.py": `from store.use import both, unknown

def test_both():
    both(None, None)

def test_unknown():
    unknown(None)
`,
};

export const APPLICATION = {
  "api/app.py": `from fastapi import Depends, FastAPI
from sqlmodel import Field, SQLModel
from cart.total import total

app = FastAPI()

class Invoice(SQLModel, table=True):
    amount: int = Field(primary_key=True)

def current_user():
    return "ada"

def record(amount):
    return Invoice(amount=amount)

@app.post("/api/invoices/")
def create(user=Depends(current_user)):
    return record(total([1], "de"))

@app.get("/api/health")
def health():
    return "ok"
`,
  "ui/pay.js": 'export function pay() {\n  return fetch("/api/invoices/", { method: "POST" });\n}\n',
};

/** @param {number} count @param {(index: number) => string} text */
export function repeated(count, text) {
  return Array.from({ length: count }, (_, index) => text(index)).join("");
}

/** 70 functions that call `rate`, and more helpers of tests than that. */
export const CROWD = {
  "web/many.py": `from tax.rates import rate\n${repeated(70, (n) => `\ndef user${n}():\n    return rate("de")\n`)}`,
  "tests/test_many.py": `from web.many import user0\n${repeated(90, (n) => `\ndef test_${n}():\n    user0()\n`)}`,
};

/** 20 modules in one layer, which all use one other. */
export const WIDE = Object.fromEntries(
  Array.from({ length: 20 }, (_, n) => [`department_${n}/work.py`, "from tax.rates import rate\n\nrate('de')\n"]),
);
