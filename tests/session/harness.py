"""A session without Qt and without threads. The test says which job runs next."""

import cv2
import numpy as np

import workbench as wb
from tests.helpers import drawn
from workbench.session.state import Session
from workbench.testing import example_dataset

SLOT = 70  # pixels of a page for each of its glyphs


def page_pixels(labels="704"):
    return 255 - np.hstack([drawn(label, 40, 4, (15, 15), SLOT) for label in labels])


def write_pages(path, count):
    cv2.imwritemulti(str(path), [page_pixels()] * count)
    return path


def small_set(name="example"):
    data = example_dataset(per_class=3)
    names = [f"sample {k}" for k in range(len(data))]
    return wb.Dataset.of(data.samples, data.texts, name=name, test=data.test, names=names)


class Harness:
    def __init__(self, dataset=None):
        self.unstarted = []  # jobs' threads
        self.posted = []  # what they have sent to the session
        self.questions = []
        self.name_requests = []
        self.failures = []
        self.session = Session(self.posted.append, self.unstarted.append)
        self.bench = self.session.bench
        self.session.asked.connect(self.questions.append)
        self.session.saver.name_wanted.connect(self.name_requests.append)
        self.session.failed.connect(self.failures.append)
        if dataset is not None:
            self.session.opener.use_dataset(dataset, wb.load_pipeline("knn").spec)
            self.settle()

    def deliver(self):
        self.posted.pop(0)()

    def step(self):
        if self.posted:
            self.deliver()
        else:
            self.unstarted.pop(0)()

    def settle(self):
        while self.posted or self.unstarted:
            self.step()

    def answer(self, text):
        question = self.questions.pop()
        if text != question.dismissal:
            question.answers[text]()

    def save_as(self, path):
        self.session.saver.save_as()
        self.name_requests.pop()(path)

    def open(self, *sources):
        self.session.opener.open(sources)
        self.settle()

    def add_page(self, labels="704", name="page"):
        self.session.loader.load_pixels(page_pixels(labels), name)
        self.session.scans.watch(True)
        self.settle()

    def label_boxes(self, labels):
        boxes = [mark.box for mark in self.session.scans.marks]
        self.session.labelling.label_boxes(dict(zip(boxes, labels)))

    def crash(self):
        """As when the process is killed: no job ends, and the system frees its locks."""
        self.session.close()
        self.unstarted.clear()
        self.posted.clear()
