"""Model-written surveys of a few answers. A line is a topic, and a blank line ends a survey."""

import numpy as np
import pytest

from coatcheck.workloads.text.encoding.encoder import load_encoder
from coatcheck.workloads.text.topics.clustering import ONE_OFF, cluster

_THREE_TOPICS = """
The food was cold | My meal arrived lukewarm | Cold soup and cold chips
The waiters were rude | Our server was impolite | Rude staff at the table
The music was too loud | Too noisy to talk | Very loud dining room

The lectures are dull | Boring lectures | The lecturer sends me to sleep
The exams are too hard | The final test was very difficult | Exam questions were impossible
The library closes too early | Longer library hours please | The library is shut on Sundays

Trains are always late | My train was delayed again | Constant delays on this line
Tickets are too expensive | Fares keep going up | The ticket price is too high
The carriages are dirty | Litter on the seats | Filthy toilets on board

The gym is overcrowded | Too many people at peak times | It is always packed
Machines are often broken | The treadmills are out of order | Faulty equipment never gets fixed
The showers are cold | No hot water in the showers | Freezing water in the changing rooms

The nurses were kind | Caring nursing staff | Lovely, gentle nurses
I waited four hours | The wait was far too long | Long waiting times
Hospital food is bland | The meals were tasteless | Awful food on the ward

The bed was uncomfortable | Hard mattress | Lumpy pillows and a sagging bed
The wifi kept dropping | Slow internet | Could not connect to the wifi
Check-in took ages | Long queue at reception | Slow check-in

My salary is too low | We are underpaid | Pay is below the market
Too many meetings | Meetings take up my whole day | Endless pointless calls and meetings
No chance of promotion | No career path | Little room to advance

The screen is too dim | Display is hard to see in sunlight | Poor screen brightness
The battery drains quickly | Short battery life | Needs charging twice a day
The speakers sound tinny | Poor audio quality | The sound is muffled

My luggage was lost | They lost my suitcase | My bag never arrived
No legroom | The seats are cramped | Very tight seating
The flight was delayed | We took off three hours late | Late departure

Bins are not collected | Missed rubbish collection | The garbage truck skipped our street
Potholes everywhere | The roads need repair | Road surfaces are terrible
We need more playgrounds | Nowhere for children to play | The play area is too small

I cannot log in | Login keeps failing | My password is never accepted
Search results are irrelevant | The search finds nothing | Search is useless
Too many notifications | Constant alerts | Stop sending push notifications

The rent is too high | Rent went up again | I cannot afford the rent
Repairs take months | The landlord never fixes anything | Slow maintenance
Noisy neighbours | Loud parties next door | I hear the neighbours all night

The plot is predictable | Weak storyline | The story made no sense
The acting was superb | Great performances | A brilliant cast
Beautiful soundtrack | Loved the music | The score is wonderful

The shoes are too tight | They run a size small | Too narrow for my feet
The sole came off | Fell apart in a month | The stitching came undone
The colour is not as pictured | Wrong shade of blue | Colour differs from the photo

The coffee is excellent | Great espresso | Best latte in town
The cakes are stale | Dry pastries | The croissants were old
Not enough tables | Nowhere to sit | More seating needed

My claim was rejected | They denied my claim | Claim refused without a reason
Premiums are too high | My premium doubled | The policy costs too much
I was on hold for an hour | Nobody answers the phone | Long waits on the phone line

Too many bugs in the game | The game is full of glitches | Buggy since the last patch
The graphics are stunning | Beautiful visuals | Gorgeous art style
Too many cheaters | Hackers ruin every match | Cheating is out of control

The fruit was rotten | Mouldy vegetables | The produce is not fresh
Long checkout queues | Not enough tills open | Slow lines at the checkout
The car park is full | Hard to park | Too few parking spaces

The teachers are supportive | Great teaching staff | My son's teacher is wonderful
Too much homework | Homework takes all evening | Less homework please
Bullying is ignored | My child was bullied | Bullies go unpunished

The exhibits were fascinating | Wonderful collection | Really interesting displays
Entry is expensive | Admission costs too much | Overpriced tickets
The signs are confusing | We kept getting lost | Poor signage

The engine is noisy | Loud engine | The motor rattles
It uses too much fuel | Poor mileage | Bad fuel economy
The boot is tiny | Little luggage space | Not enough room in the trunk

The talks were inspiring | Excellent speakers | Great keynote
The venue was freezing | The hall was too cold | Air conditioning was too strong
Lunch ran out | Not enough food | The catering was poor

My bill was wrong | I was overcharged | Mistakes on my invoice
The signal is weak | Poor coverage | No reception at home
The engineer never came | The technician missed the appointment | Nobody turned up to install it

The dentist was gentle | Painless treatment | It did not hurt at all
Hard to book an appointment | No appointments for weeks | Booking a slot is difficult
The receptionist was rude | Unfriendly front desk | Reception staff were abrupt
"""

_ONE_TOPIC = """
The food was cold | My meal arrived lukewarm | Cold soup | Dinner was not hot | Stone cold chips | Dishes came out tepid

The waiters were rude | Our server was impolite | Rude staff | Unfriendly service | The waitress snapped at us
The staff have a bad attitude

The lectures are dull | Boring classes | The lecturer sends me to sleep | Tedious lessons | Lectures are not engaging
The teaching is monotonous

I cannot log in | Login keeps failing | My password is never accepted | Unable to sign in | Locked out of my account
Sign-in does not work

The wifi kept dropping | Slow internet | Could not connect to the wifi | Poor connection | The network is unreliable
Weak wireless signal

I waited four hours | The wait was far too long | Long waiting times | It took ages to be seen | Endless queue
We were kept waiting

Easy to use | Very intuitive | Simple interface | User friendly | Easy to navigate | Straightforward to operate

Too many ads | Constant adverts | The advertising is annoying | Ads after every level | Too many commercials
Pop-up ads everywhere

The bed was uncomfortable | Hard mattress | Lumpy bed | The mattress sagged | My back hurt from the bed
Bad pillows and mattress

No legroom | The seats are cramped | Very tight seating | Not enough space for my legs | Narrow seats
My knees touched the seat in front

It broke in a week | Fell apart quickly | Poor build quality | Cheaply made | Not durable | It snapped on first use

The nurses were kind | Caring staff | Lovely, gentle nurses | Everyone was compassionate | Staff treated me kindly
Friendly and caring team

Too much work | My workload is too heavy | I am overworked | Too many tasks for one person | We are stretched too thin
The workload is unmanageable

The instructions are unclear | Confusing manual | The guide is hard to follow | Poor documentation
I could not understand the directions | The instructions make no sense

The streets are dirty | Litter everywhere | Rubbish on the pavements | Too much trash in town | Streets need cleaning
Garbage all over the road

Great value | Good price | Very affordable | Worth the money | Cheap for what you get | Reasonably priced
"""


def _surveys(text):
    return [[line.split(" | ") for line in survey.splitlines()] for survey in text.strip().split("\n\n")]


THREE_TOPICS = _surveys(_THREE_TOPICS)
ONE_TOPIC = [[[text for line in survey for text in line]] for survey in _surveys(_ONE_TOPIC)]


def clusters_of(topics, model_dir):
    texts = sorted(text for topic in topics for text in topic)
    vectors = load_encoder(model_dir).encode(["general", *texts]).vectors
    labels = cluster(vectors[1:], np.ones(len(texts), int), "normal", vectors[0], texts)
    return sorted(np.array(texts)[labels == label].tolist() for label in set(labels) - {ONE_OFF})


def test_most_surveys_of_three_topics_in_nine_answers_give_those_topics(model_dir):
    found = [(clusters_of(topics, model_dir), sorted(map(sorted, topics))) for topics in THREE_TOPICS]
    assert sum(len(clusters) == 3 for clusters, _ in found) >= 22
    assert sum(clusters == topics for clusters, topics in found) >= 18


@pytest.mark.parametrize("topics", ONE_TOPIC, ids=lambda topics: topics[0][0])
def test_six_paraphrases_are_one_cluster(model_dir, topics):
    assert clusters_of(topics, model_dir) == [sorted(topics[0])]
