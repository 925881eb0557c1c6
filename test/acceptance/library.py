"""A small lending library, written as FastAPI services usually are."""

import os
import socket
from collections import Counter
from datetime import date, datetime
from enum import Enum
from typing import Annotated, Literal

import uvicorn
from fastapi import (
    APIRouter,
    Cookie,
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    Request,
    Response,
    UploadFile,
)
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field, field_validator


class Genre(str, Enum):
    novel = "novel"
    poetry = "poetry"
    science = "science"


class Print(BaseModel):
    kind: Literal["print"] = "print"
    pages: int = Field(gt=0)


class Audio(BaseModel):
    kind: Literal["audio"] = "audio"
    minutes: float


class NewBook(BaseModel):
    title: str = Field(min_length=1)
    genre: Genre = Genre.novel
    edition: Annotated[Print | Audio, Field(discriminator="kind")]
    published: date | None
    subtitle: str | None = None
    shelf: int | str = 0
    tags: list[str] = []

    @field_validator("title")
    @classmethod
    def is_not_shouted(cls, title: str) -> str:
        if title.isupper():
            raise ValueError("must not be in capitals")
        return title


class Book(NewBook):
    id: int


class BookChange(BaseModel):
    title: str | None = None
    genre: Genre = Genre.novel
    subtitle: str | None = None


class Page(BaseModel):
    items: list[Book]
    next_offset: int | None


class Loan(BaseModel):
    book_id: int
    due: datetime


class Fine(BaseModel):
    member: str
    cents: int


books: dict[int, Book] = {}
covers: dict[int, bytes] = {}
loans: dict[str, Loan] = {}
effects: Counter[str] = Counter()


def signed_in(
    credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())],
) -> None:
    if credentials.credentials != os.environ["LIBRARY_TOKEN"]:
        raise HTTPException(401, "Unknown token")


def stored(book_id: int) -> Book:
    if book_id not in books:
        raise HTTPException(404, f"No book has the id {book_id}")
    return books[book_id]


Stored = Annotated[Book, Depends(stored)]
api = APIRouter(dependencies=[Depends(signed_in)])


@api.post("/books", status_code=201)
def create_book(new: NewBook) -> Book:
    effects["books"] += 1
    book = Book(id=effects["books"], **new.model_dump())
    books[book.id] = book
    return book


@api.get("/books")
def list_books(
    request: Request,
    response: Response,
    genre: Annotated[list[Genre] | None, Query()] = None,
    since: date | None = None,
    offset: int = 0,
    limit: Annotated[int, Query(ge=1, le=50)] = 20,
) -> Page:
    found = [
        book
        for book in books.values()
        if (not genre or book.genre in genre)
        and (not since or (book.published and book.published >= since))
    ]
    end = offset + limit
    if end >= len(found):
        return Page(items=found[offset:], next_offset=None)
    following = request.url.include_query_params(offset=end)
    response.headers["Link"] = f'<{following}>; rel="next"'
    return Page(items=found[offset:end], next_offset=end)


@api.get("/books/{book_id}")
def get_book(book: Stored) -> Book:
    return book


@api.patch("/books/{book_id}")
def update_book(book: Stored, change: BookChange) -> Book:
    books[book.id] = book.model_copy(update=change.model_dump(exclude_unset=True))
    return books[book.id]


@api.delete("/books/{book_id}", status_code=204)
def delete_book(book: Stored) -> None:
    del books[book.id]


@api.post("/books/{book_id}/reviews")
def review_book(
    book: Stored,
    text: Annotated[str, Form()],
    stars: Annotated[int, Form(ge=1, le=5)],
    moods: Annotated[list[str] | None, Form()] = None,
    spoiler: Annotated[bool, Form()] = False,
):
    return {"text": text, "stars": stars, "moods": moods, "spoiler": spoiler}


@api.put("/books/{book_id}/cover")
async def upload_cover(
    book: Stored,
    image: UploadFile,
    extras: list[UploadFile] | None = None,
    caption: Annotated[str | None, Form()] = None,
):
    covers[book.id] = await image.read()
    sizes = [file.size for file in [image, *(extras or [])]]
    return {"sizes": sizes, "caption": caption}


@api.get(
    "/books/{book_id}/cover",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def download_cover(book: Stored):
    return Response(covers[book.id], media_type="image/png")


# With no `responses`, FastAPI describes a file as JSON of any shape.
@api.get("/books/{book_id}/scan")
def download_scan(book: Stored):
    return Response(covers[book.id], media_type="image/png")


@api.get("/shelves/{name}")
def get_shelf(
    name: str,
    x_branch: Annotated[str, Header()],
    theme: Annotated[str | None, Cookie()] = None,
):
    return {"name": name, "branch": x_branch, "theme": theme}


@api.post("/loans", status_code=201)
def create_loan(loan: Loan, idempotency_key: Annotated[str, Header()]) -> Loan:
    effects["loan requests"] += 1
    if idempotency_key in loans:
        return loans[idempotency_key]
    loans[idempotency_key] = loan
    effects["loans"] += 1
    raise HTTPException(502, "The mail server did not answer")


@api.post("/fines", status_code=201)
def charge_fine(fine: Fine) -> Fine:
    effects["fines"] += 1
    raise HTTPException(502, "The mail server did not answer")


app = FastAPI(title="Library")
app.include_router(api)


@app.get("/effects", include_in_schema=False)
def count_effects() -> dict[str, int]:
    return effects


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
